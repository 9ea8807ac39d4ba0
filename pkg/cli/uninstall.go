package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/berth-dev/berth/pkg/report"
	"github.com/berth-dev/berth/pkg/uninstall"
)

func init() { register(installGroup, (*app).uninstallCommand) }

func (a *app) uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Finish removing Berth, once no workload needs what it published",
		Long: `Removes what an uninstalled Berth has left: capacity, annotations and labels on
nodes, the audit's reports, the lease, the CRD, and what a failed upgrade or hook
made Helm overlook. Remove the release first.

A resource stays on every node while a pod or a template still requests it. Those
workloads are listed, and the exit code is 1. Run the command again when they have
been replaced.`,
		Example: `  berth uninstall --dry-run
  helm uninstall berth --namespace berth-system
  berth uninstall`,
		Args: cobra.NoArgs,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "Change nothing. This also works while Berth is installed")
	timeout := cmd.Flags().Duration("timeout", 5*time.Minute, "How long to take, waiting for the syncer to exit included")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *a.kube.Namespace != "" {
			a.warnf("--namespace has no effect: nodes are shared, so the workloads of every namespace count")
		}
		config, err := a.restConfig()
		if err != nil {
			return err
		}
		uninstaller, err := uninstall.New(config, a.notef)
		if err != nil {
			return err
		}
		run := uninstaller.Finish
		if *dryRun {
			run = uninstaller.Plan
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		plan, err := run(ctx)
		if err != nil {
			return err
		}
		if err := a.printUninstall(plan, *dryRun); err != nil || len(plan.Kept) == 0 {
			return err
		}
		return errFindings
	}
	return cmd
}

func (a *app) printUninstall(plan *uninstall.Plan, dryRun bool) error {
	cleaned, kept := "Cleaned", "Kept"
	if dryRun {
		cleaned, kept = "Would clean", "Would keep"
	}
	a.notef("%s %s.", cleaned, report.Count(plan.Nodes(), "node"))
	if len(plan.Kept) == 0 {
		return nil
	}

	table := printers.GetNewTabWriter(a.Out)
	_, _ = fmt.Fprintln(table, "NAMESPACE\tWORKLOAD\tRESOURCE\tPODS\tREMEDY")
	for _, r := range plan.Requesters {
		remedy := "replace its pods"
		if r.Template {
			remedy = "remove the request from its template"
		}
		// An owner reference may hold any text.
		name := report.Printable(r.Kind + "/" + r.Name)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", r.Namespace, name, r.Resource, r.Pods, remedy)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	var names []string
	for _, resource := range plan.Kept {
		names = append(names, string(resource))
	}
	a.notef("%s %s on the nodes that have it, for these workloads. Without Berth, new nodes do not get it.", kept, strings.Join(names, " and "))
	a.notef("When they no longer request it, run `berth uninstall`.")
	return nil
}
