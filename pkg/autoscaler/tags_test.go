package autoscaler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/autoscaler"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/fixture"
)

var _ = Describe("tags", func() {
	tagged := func(value string) map[string]string {
		return map[string]string{"k8s.io/cluster-autoscaler/node-template/resources/eks.ebsnodeoperator/attachments": value}
	}
	in := func(group string) fixture.NodeOption { return fixture.Label("eks.amazonaws.com/nodegroup", group) }

	It("give each group its lowest value, and none where a value is unknown", func() {
		Expect(autoscaler.Groups(autoscaler.Input{Nodes: []*corev1.Node{
			fixture.Node("a", "m7i.large", in("mixed")), fixture.Node("b", "m5.large", in("mixed")),
			fixture.Node("c", "m5.large", in("new")), fixture.Node("d", "z9.big", in("new")),
			fixture.Node("e", "m4.xlarge"),
			fixture.Node("f", "m5.large", fixture.Label(addons.NodePoolLabel, "default")), fixture.Node("g", "", fixture.Fargate),
		}})).To(Equal([]autoscaler.Group{
			{InstanceTypes: []string{"m4.xlarge"}, Tags: tagged("38")},
			{Name: "mixed", InstanceTypes: []string{"m5.large", "m7i.large"}, Tags: tagged("24")},
			{Name: "new", InstanceTypes: []string{"m5.large", "z9.big"}, Tags: map[string]string{}, Unknown: []string{v1alpha1.DefaultResource}},
		}))
	})

	It("can be had for a group with no node", func() {
		Expect(autoscaler.GroupOf(autoscaler.Input{DataVolume: true}, []string{"m7i.large", "m5.large"}, false)).To(HaveField("Tags", tagged("23")))
		Expect(autoscaler.GroupOf(autoscaler.Input{}, []string{"m4.xlarge"}, true)).To(HaveField("Tags", tagged("25")))
		withEFA := autoscaler.Input{Nodes: []*corev1.Node{fixture.Node("a", "c5n.18xlarge", fixture.EFAs(1))}}
		Expect(autoscaler.GroupOf(withEFA, []string{"trn1n.32xlarge"}, false)).To(HaveField("Tags", tagged("8")))
		Expect(autoscaler.GroupOf(autoscaler.Input{}, []string{"z9.big"}, false)).Error().To(MatchError(capacity.ErrUnknownInstanceType))
	})
})
