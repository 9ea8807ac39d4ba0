package localcluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"

	"k8s.io/client-go/rest"
)

// controllers are those that work without kubelets. The node life-cycle controller and the pod
// garbage collector would evict everything, since no node sends heartbeats.
var controllers = []string{
	"clusterrole-aggregation", "cronjob", "daemonset", "deployment", "disruption", "ephemeral-volume",
	"garbagecollector", "job", "namespace", "persistentvolume-binder", "pv-protection", "pvc-protection",
	"replicaset", "replicationcontroller", "resourcequota", "serviceaccount", "statefulset",
	"ttl-after-finished", "validatingadmissionpolicy-status-controller",
}

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, userGroups: ["system:serviceaccounts:kube-system"]}
- {level: Metadata, namespaces: [audited]}
- {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

func (c *Cluster) startAPI(ctx context.Context) error {
	ports, err := freePorts(c.ip, 3)
	if err != nil {
		return err
	}
	etcdURL, peerURL := "http://"+net.JoinHostPort(c.ip, ports[0]), "http://"+net.JoinHostPort(c.ip, ports[1])
	c.Etcd, err = c.launch("etcd",
		"--data-dir="+c.path("etcd"),
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL,
		"--unsafe-no-fsync", "--heartbeat-interval=20", "--election-timeout=200",
	)
	if err != nil {
		return err
	}

	if c.identity, err = newIdentity(c.Dir, c.ip); err != nil {
		return err
	}
	c.Config = &rest.Config{
		Host:            "https://" + net.JoinHostPort(c.ip, ports[2]),
		BearerToken:     c.identity.tokens[adminUser],
		TLSClientConfig: rest.TLSClientConfig{CAData: c.identity.certificate},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	if c.Kubeconfig, err = c.kubeconfigFor(adminUser); err != nil {
		return err
	}
	if err := c.connect(); err != nil {
		return err
	}
	if c.network, err = c.startNetwork(); err != nil {
		return err
	}

	flags, err := c.apiServerFlags(ctx, etcdURL, ports[2])
	if err != nil {
		return err
	}
	if c.APIServer, err = c.launch("kube-apiserver", flags...); err != nil {
		return err
	}
	return c.AwaitAPIServer(ctx)
}

func (c *Cluster) apiServerFlags(ctx context.Context, etcdURL, port string) ([]string, error) {
	flags := []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=" + c.ip, "--advertise-address=" + c.ip, "--secure-port=" + port,
		"--tls-cert-file=" + c.identity.certificateFile, "--tls-private-key-file=" + c.identity.keyFile,
		"--token-auth-file=" + c.identity.tokenFile,
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.identity.keyFile, "--service-account-signing-key-file=" + c.identity.keyFile,
		"--service-cluster-ip-range=10.96.0.0/16",
		"--egress-selector-config-file=" + c.network.configFile,
		"--allow-privileged",
		// An Endpoints object may not hold a loopback address.
		"--endpoint-reconciler-type=none",
		// No controller would lift the not-ready taint that this plugin puts on new nodes.
		"--disable-admission-plugins=TaintNodesByCondition",
	}
	if c.options.AuditLog {
		c.AuditLog = c.path("logs", "audit.jsonl")
		if err := os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600); err != nil {
			return nil, fmt.Errorf("writing the audit policy: %w", err)
		}
		flags = append(flags, "--audit-policy-file="+c.path("audit-policy.yaml"), "--audit-log-path="+c.AuditLog, "--audit-log-maxsize=4096")
	}
	if c.options.MutatingPolicies {
		version, err := c.Run(ctx, Command{Program: "kube-apiserver", Args: []string{"--version"}})
		if err != nil {
			return nil, err
		}
		if strings.Contains(version.Stdout, "v1.34.") {
			flags = append(flags, "--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
		}
	}
	return append(flags, c.options.APIServerFlags...), nil
}

func (c *Cluster) startControllers() error {
	start := func(program string, flags ...string) (*Process, error) {
		kubeconfig, err := c.kubeconfigFor("system:" + program)
		if err != nil {
			return nil, err
		}
		return c.launch(program, append(flags,
			"--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000")...)
	}

	var err error
	if c.Scheduler, err = start("kube-scheduler"); err != nil {
		return err
	}
	c.ControllerManager, err = start("kube-controller-manager",
		"--controllers="+strings.Join(controllers, ","),
		"--use-service-account-credentials",
		"--flex-volume-plugin-dir="+c.path("flex-volumes"),
	)
	return err
}

func (c *Cluster) launch(program string, args ...string) (*Process, error) {
	p := &Process{LogFile: c.path("logs", program+".log")}
	// Memory is cheaper than processor time when several control planes share a small machine.
	p.configure(c.Program(program), args, []string{"GOGC=300"})
	c.onStop(p.Kill)
	return p, p.Start()
}

// AwaitAPIServer returns once the API server is ready.
func (c *Cluster) AwaitAPIServer(ctx context.Context) error {
	return Await(ctx, "the API server", func(ctx context.Context) error {
		for _, p := range []*Process{c.Etcd, c.APIServer} {
			if p.PID() == 0 {
				return fmt.Errorf("%w:\n%s", errExited, p.Tail(20))
			}
		}
		return c.Clientset.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// RestartAPIServer kills the API server, and returns once a new one is ready at the same address.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	c.APIServer.Kill()
	if err := c.APIServer.Start(); err != nil {
		return err
	}
	return c.AwaitAPIServer(ctx)
}
