package uninstall_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/uninstall"
)

const (
	ebs   corev1.ResourceName = v1alpha1.DefaultResource
	disks corev1.ResourceName = "example.com/disks"
)

var (
	app      = map[string]string{"app": "app"}
	selector = &metav1.LabelSelector{MatchLabels: app}
)

// create makes an object that lasts as long as the spec.
func create[T client.Object](ctx context.Context, object T) T {
	GinkgoHelper()
	Expect(kube.Create(ctx, object)).To(Succeed())
	DeferCleanup(func(ctx context.Context) error {
		return client.IgnoreNotFound(kube.Delete(ctx, object, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	})
	return object
}

// nodeWith has 24 of each resource. Berth's records cover those named by a driver.
func nodeWith(name string, drivers map[corev1.ResourceName]string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"other": "kept"}}}
	node.Status.Capacity = corev1.ResourceList{}
	for name, driver := range drivers {
		node.Status.Capacity[name] = resource.MustParse("24")
		if driver != "" {
			node.Annotations[v1alpha1.ResourceAnnotationPrefix+driver] = string(name)
			node.Annotations[v1alpha1.CapacityAnnotationPrefix+driver] = "24"
		}
	}
	return node
}

func stored(ctx context.Context, node *corev1.Node) *corev1.Node {
	GinkgoHelper()
	live := &corev1.Node{}
	Expect(kube.Get(ctx, client.ObjectKeyFromObject(node), live)).To(Succeed())
	return live
}

func named(name string, owners ...metav1.OwnerReference) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, OwnerReferences: owners}
}

func ownedBy(kind string, owner client.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))
}

// template has a lone limit, which is how a template may request an extended resource.
func template(restart corev1.RestartPolicy, requested ...corev1.ResourceName) corev1.PodTemplateSpec {
	container := corev1.Container{Name: "app", Image: "app", Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{}}}
	for _, name := range requested {
		container.Resources.Limits[name] = resource.MustParse("1")
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: app},
		Spec:       corev1.PodSpec{RestartPolicy: restart, Containers: []corev1.Container{container}},
	}
}

var _ = Describe("Finish", func() {
	var (
		node    *corev1.Node
		service = template(corev1.RestartPolicyAlways, ebs)
		job     = batchv1.JobSpec{Template: template(corev1.RestartPolicyNever, ebs)}
	)
	BeforeEach(func(ctx context.Context) {
		node = create(ctx, nodeWith("ours", map[corev1.ResourceName]string{ebs: v1alpha1.EBSDriver, disks: "disks.example.com"}))
	})

	It("removes what Berth published, and nothing else, however often it runs", func(ctx context.Context) {
		theirs := create(ctx, nodeWith("theirs", map[corev1.ResourceName]string{ebs: ""}))
		Expect(must(uninstaller.Plan(ctx)).Nodes()).To(Equal(1))
		Expect(stored(ctx, node)).To(Equal(node), "a plan changes nothing")

		Expect(must(uninstaller.Finish(ctx)).Nodes()).To(Equal(1))
		Expect(stored(ctx, node)).To(And(
			HaveField("Annotations", Equal(map[string]string{"other": "kept"})),
			HaveField("Status.Capacity", BeEmpty()),
			HaveField("Status.Allocatable", BeEmpty())))
		Expect(stored(ctx, theirs)).To(Equal(theirs))
		Expect(must(uninstaller.Finish(ctx)).Nodes()).To(BeZero())
	})

	DescribeTable("keeps only the resource that is requested",
		func(ctx context.Context, kind string, workload client.Object) {
			create(ctx, workload)
			Expect(must(uninstaller.Finish(ctx)).Requesters).To(ConsistOf(And(HaveField("Kind", kind), HaveField("Resource", ebs))))
			Expect(stored(ctx, node).Status.Allocatable).To(And(HaveKey(ebs), Not(HaveKey(disks))))
			Expect(stored(ctx, node).Annotations).To(HaveKey(v1alpha1.ResourceAnnotationPrefix+v1alpha1.EBSDriver), "so that a later run knows it")
		},
		Entry("by a pending pod", "Pod", &corev1.Pod{ObjectMeta: named("a"), Spec: service.Spec}),
		Entry("by an init container", "Pod", &corev1.Pod{ObjectMeta: named("a"), Spec: corev1.PodSpec{
			InitContainers: service.Spec.Containers, Containers: []corev1.Container{{Name: "main", Image: "app"}},
		}}),
		Entry("by a Deployment at zero", "Deployment", &appsv1.Deployment{ObjectMeta: named("a"), Spec: appsv1.DeploymentSpec{Replicas: new(int32(0)), Selector: selector, Template: service}}),
		Entry("by a StatefulSet", "StatefulSet", &appsv1.StatefulSet{ObjectMeta: named("a"), Spec: appsv1.StatefulSetSpec{Selector: selector, Template: service}}),
		Entry("by a DaemonSet", "DaemonSet", &appsv1.DaemonSet{ObjectMeta: named("a"), Spec: appsv1.DaemonSetSpec{Selector: selector, Template: service}}),
		Entry("by a bare ReplicaSet at zero", "ReplicaSet", &appsv1.ReplicaSet{ObjectMeta: named("a"), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0)), Selector: selector, Template: service}}),
		Entry("by a ReplicationController", "ReplicationController", &corev1.ReplicationController{ObjectMeta: named("a"), Spec: corev1.ReplicationControllerSpec{Template: &service}}),
		Entry("by a Job", "Job", &batchv1.Job{ObjectMeta: named("a"), Spec: job}),
		Entry("by a suspended CronJob", "CronJob", &batchv1.CronJob{ObjectMeta: named("a"), Spec: batchv1.CronJobSpec{
			Schedule: "@daily", Suspend: new(true), JobTemplate: batchv1.JobTemplateSpec{Spec: job},
		}}),
	)

	It("counts injected pods under their top-level owner", func(ctx context.Context) {
		plain := template(corev1.RestartPolicyAlways)
		deployment := create(ctx, &appsv1.Deployment{ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{Selector: selector, Template: plain}})
		replicas := create(ctx, &appsv1.ReplicaSet{ObjectMeta: named("web-1", ownedBy("Deployment", deployment)), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: plain}})
		for _, name := range []string{"web-1-a", "web-1-b"} {
			create(ctx, &corev1.Pod{ObjectMeta: named(name, ownedBy("ReplicaSet", replicas)), Spec: service.Spec})
		}
		Expect(must(uninstaller.Finish(ctx)).Requesters).To(Equal([]uninstall.Requester{
			{Workload: uninstall.Workload{Namespace: "default", Kind: "Deployment", Name: "web"}, Resource: ebs, Pods: 2},
		}))
	})

	It("is not held up by an old revision or a finished pod", func(ctx context.Context) {
		deployment := create(ctx, &appsv1.Deployment{ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{Selector: selector, Template: template(corev1.RestartPolicyAlways)}})
		create(ctx, &appsv1.ReplicaSet{
			ObjectMeta: named("web-0", ownedBy("Deployment", deployment)),
			Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32(0)), Selector: selector, Template: service},
		})
		finished := create(ctx, &corev1.Pod{ObjectMeta: named("done"), Spec: job.Template.Spec})
		Expect(kube.Status().Patch(ctx, finished, client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`)))).To(Succeed())

		Expect(must(uninstaller.Finish(ctx)).Kept).To(BeEmpty())
		Expect(stored(ctx, node).Status.Capacity).To(BeEmpty())
	})

	It("deletes what the chart made, but neither a copy of it nor what another program of that name made", func(ctx context.Context) {
		account := func(name string, labels map[string]string) {
			create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, Labels: labels}})
		}
		account("berth-crd", map[string]string{"berth.dev/from-chart": "true"})
		account("berth-crd-copy", map[string]string{"berth.dev/from-chart": "true"})
		account("berth-audit", map[string]string{"app.kubernetes.io/name": "berth"})
		must(uninstaller.Finish(ctx))
		var accounts corev1.ServiceAccountList
		Expect(kube.List(ctx, &accounts)).To(Succeed())
		Expect(accounts.Items).To(ConsistOf(HaveField("Name", "berth-audit"), HaveField("Name", "berth-crd-copy")))
	})

	It("changes no node if a kind of workload cannot be read", func(ctx context.Context) {
		role := create(ctx, &rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: "all-but-batch"},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"", "apps", "berth.dev"}, Resources: []string{"*"}, Verbs: []string{"*"}}},
		})
		create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role.Name},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "limited"}},
		})
		limited := connect(must(environment.AddUser(envtest.User{Name: "limited"}, &rest.Config{QPS: -1})).Config())
		Eventually(func() error {
			_, err := limited.Finish(ctx)
			return err
		}).Within(time.Minute).Should(MatchError(ContainSubstring("cronjobs.batch is forbidden")))
		Expect(stored(ctx, node)).To(Equal(node))
	})

	It("waits for a syncer that would publish again", func(ctx context.Context) {
		syncer := &corev1.Pod{ObjectMeta: named("syncer"), Spec: template(corev1.RestartPolicyAlways).Spec}
		syncer.Labels = map[string]string{"app.kubernetes.io/name": "berth", "app.kubernetes.io/component": "syncer"}
		create(ctx, syncer)

		waiting, giveUp := context.WithCancel(ctx)
		defer giveUp()
		impatient := must(uninstall.New(environment.Config, func(string, ...any) { giveUp() }))
		Expect(impatient.Finish(waiting)).Error().To(MatchError(ContainSubstring("the syncer still runs, as default/syncer")))
		Expect(stored(ctx, node)).To(Equal(node))
	})
})

var _ = Describe("with the settings in place", func() {
	It("Finish refuses, and Stop acts only on what Helm installed", func(ctx context.Context) {
		crds := envtest.CRDInstallOptions{Paths: []string{"../../charts/berth/crds"}, MaxTime: time.Minute}
		must(envtest.InstallCRDs(environment.Config, crds))
		settings := &unstructured.Unstructured{}
		settings.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))
		settings.SetName(v1alpha1.Name)
		create(ctx, settings)
		policy := create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "policy"}})
		policies := must(uninstall.ParseObjects("Absent.v1.example.com/policy", "ClusterRole.v1.rbac.authorization.k8s.io/policy"))

		Expect(uninstaller.Finish(ctx)).Error().To(MatchError(uninstall.ErrInstalled))
		Expect(uninstaller.Stop(ctx, policies)).To(MatchError(uninstall.ErrNotHelm))
		Expect(kube.Get(ctx, client.ObjectKeyFromObject(policy), policy)).To(Succeed())

		settings.SetAnnotations(map[string]string{"meta.helm.sh/release-name": "berth"})
		Expect(kube.Update(ctx, settings)).To(Succeed())
		Expect(uninstaller.Stop(ctx, policies)).To(Succeed())
		Expect(kube.Get(ctx, client.ObjectKeyFromObject(policy), policy)).To(MatchError(ContainSubstring("not found")))
		Expect(kube.Get(ctx, client.ObjectKeyFromObject(settings), settings)).To(Succeed())
		Expect(settings.GetAnnotations()).To(HaveKeyWithValue(v1alpha1.UninstallingAnnotation, "true"))
	})
})
