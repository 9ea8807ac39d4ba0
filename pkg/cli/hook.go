package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/doctor"
	"github.com/berth-dev/berth/pkg/install"
	"github.com/berth-dev/berth/pkg/install/retry"
	"github.com/berth-dev/berth/pkg/uninstall"
)

// constraintsVariable holds Gatekeeper's constraints, as a YAML list.
const constraintsVariable = "BERTH_CONSTRAINTS"

func init() { register(installGroup, (*app).hookCommand) }

// hookCommand is what the chart's Jobs run. Only the chart of the same version may rely on it.
func (a *app) hookCommand() *cobra.Command {
	hook := &cobra.Command{Use: "hook", Short: "Run a step of the Helm chart", Hidden: true}
	timeout := hook.PersistentFlags().Duration("timeout", 4*time.Minute, "How long to keep trying")
	step := func(use, short string, args cobra.PositionalArgs, run func(context.Context, *rest.Config, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			config, err := a.restConfig()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
			defer cancel()
			return run(ctx, config, args)
		}}
	}
	hook.AddCommand(
		step("crd", "Bring the CRD up to this version", cobra.NoArgs, a.crdHook),
		step("activate KIND.VERSION.GROUP/NAME...", "Keep only these policies, apply $"+constraintsVariable+", and wait until all are in force", cobra.MinimumNArgs(1), a.activateHook),
		step("stop KIND.VERSION.GROUP/NAME...", "Stop injection, and delete policies in order", cobra.ArbitraryArgs, a.stopHook),
		step("withdraw", "Remove what the release has left, unless workloads need it", cobra.NoArgs, a.withdrawHook),
	)
	return hook
}

func (a *app) crdHook(ctx context.Context, config *rest.Config, _ []string) error {
	installer, err := install.New(config, a.notef)
	if err != nil {
		return err
	}
	return installer.ApplyCRD(ctx)
}

func (a *app) activateHook(ctx context.Context, config *rest.Config, names []string) error {
	policies, err := uninstall.ParseObjects(names...)
	if err != nil {
		return err
	}
	uninstaller, err := uninstall.New(config, a.notef)
	if err != nil {
		return err
	}
	if err := uninstaller.Prune(ctx, policies); err != nil {
		return err
	}
	var constraints []*unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(os.Getenv(constraintsVariable)), &constraints); err != nil {
		return fmt.Errorf("reading $%s: %w", constraintsVariable, err)
	}
	if len(constraints) > 0 {
		installer, err := install.New(config, a.notef)
		if err != nil {
			return err
		}
		if err := installer.SyncConstraints(ctx, constraints); err != nil {
			return err
		}
	}
	return doctor.Await(ctx, config, doctor.Options{Namespace: *a.kube.Namespace})
}

func (a *app) stopHook(ctx context.Context, config *rest.Config, names []string) error {
	policies, err := uninstall.ParseObjects(names...)
	if err != nil {
		return err
	}
	uninstaller, err := uninstall.New(config, a.notef)
	if err != nil {
		return err
	}
	err = uninstaller.Stop(ctx, policies)
	if errors.Is(err, uninstall.ErrNotHelm) {
		// A failure would stop Argo CD, which runs Helm's hooks, from deleting the application.
		a.warnf("%v", err)
		return nil
	}
	return err
}

// withdrawHook succeeds although workloads hold a resource: the release is gone either way.
func (a *app) withdrawHook(ctx context.Context, config *rest.Config, _ []string) error {
	uninstaller, err := uninstall.New(config, a.notef)
	if err != nil {
		return err
	}
	uninstaller.AsHook = true
	var plan *uninstall.Plan
	if err := retry.Until(ctx, a.notef, func(ctx context.Context) (err error) {
		plan, err = uninstaller.Finish(ctx)
		return err
	}); err != nil {
		return err
	}
	return a.printUninstall(plan, false)
}
