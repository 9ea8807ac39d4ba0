package v1alpha1

import "cmp"

// DefaultResource is the extended resource for EBS attachments. It is the one that
// eks-ebs-node-operator publishes, so workloads written for that keep working.
const DefaultResource = "eks.ebsnodeoperator/attachments"

// EBSDriver is the name of the EBS CSI driver.
const EBSDriver = "ebs.csi.aws.com"

// Prefixes of the node annotations that explain a published value. A driver's name completes each,
// as in capacity.berth.dev/ebs.csi.aws.com.
const (
	// ResourceAnnotationPrefix names the extended resource, and so records that Berth published it.
	ResourceAnnotationPrefix = "resource.berth.dev/"
	// CapacityAnnotationPrefix holds the number of volumes that the node can attach.
	CapacityAnnotationPrefix = "capacity.berth.dev/"
	// SourceAnnotationPrefix says where that number comes from.
	SourceAnnotationPrefix = "source.berth.dev/"
	// ArithmeticAnnotationPrefix shows how it was worked out.
	ArithmeticAnnotationPrefix = "arithmetic.berth.dev/"
	// HeldAnnotationPrefix holds the published value while the node's pods request more than its capacity.
	HeldAnnotationPrefix = "held.berth.dev/"
	// OverridePrefix is the operator's to set, as a node label or annotation: it replaces the capacity.
	OverridePrefix = "override.berth.dev/"
)

// UninstallingAnnotation on ClusterGuardrails, set to true, stops injection and all writes to nodes.
const UninstallingAnnotation = "berth.dev/uninstalling"

// Networking says how many network interfaces to set aside where they share the attachment limit.
//
// +kubebuilder:validation:Enum=auto;allENIs;overlay
type Networking string

const (
	// NetworkingAuto reads the VPC CNI's settings. Without them, it is NetworkingAllENIs.
	NetworkingAuto Networking = "auto"
	// NetworkingAllENIs sets aside every interface that the default network card can have.
	NetworkingAllENIs Networking = "allENIs"
	// NetworkingOverlay is for a CNI that attaches no interface.
	NetworkingOverlay Networking = "overlay"
)

// Attachments configures volume attachment capacity.
//
// +kubebuilder:validation:XValidation:rule="!has(self.drivers) || self.drivers.all(d, d.resource != (has(self.resource) ? self.resource : 'eks.ebsnodeoperator/attachments'))",message="a driver cannot use the resource that counts EBS attachments"
type Attachments struct {
	// Resource is the extended resource for EBS. The default is eks.ebsnodeoperator/attachments.
	Resource ResourceName `json:"resource,omitempty"`

	// Reserve is the number of EBS attachments to keep free on each node.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Reserve int32 `json:"reserve,omitempty"`

	// BootVolumes is the number of EBS volumes that a node starts with. The default is 1, or 2 on
	// Bottlerocket and EKS Auto Mode.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=128
	BootVolumes *int32 `json:"bootVolumes,omitempty"`

	// Networking is auto (the default), allENIs or overlay.
	Networking Networking `json:"networking,omitempty"`

	// PodSubnets is the most subnets of one zone from which the VPC CNI can take a node's addresses:
	// the node's own, and those tagged kubernetes.io/role/cni. The default is 2.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	PodSubnets int32 `json:"podSubnets,omitempty"`

	// InstanceTypes adds EC2 instance types to the built-in table, or replaces its rows.
	// +kubebuilder:validation:MaxProperties=512
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[a-z0-9][-a-z0-9.]{0,40}[.][-a-z0-9]{1,20}$'))",message="a key must be an EC2 instance type, such as m5.large"
	InstanceTypes map[string]InstanceType `json:"instanceTypes,omitempty"`

	// TakeOver replaces values that another publisher, such as eks-ebs-node-operator, put on nodes.
	TakeOver bool `json:"takeOver,omitempty"`

	// ClusterAutoscalerTagged confirms that Cluster Autoscaler's node groups carry the tags from
	// `berth export autoscaler-tags`. The cluster cannot show that.
	ClusterAutoscalerTagged bool `json:"clusterAutoscalerTagged,omitempty"`

	// Drivers lists the CSI drivers, other than EBS, whose attachments are counted.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, b.resource == a.resource))",message="each driver needs a resource of its own"
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.aliases) || a.aliases.all(alias, self.exists_one(b, b.name == alias || has(b.aliases) && alias in b.aliases)))",message="an alias can belong to only one driver"
	// +listType=map
	// +listMapKey=name
	Drivers []Driver `json:"drivers,omitempty"`
}

// ResourceName is the name of an extended resource.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
// +kubebuilder:validation:XValidation:rule="!self.contains('kubernetes.io/') && !self.startsWith('requests.')",message="an extended resource cannot be under kubernetes.io or start with requests."
type ResourceName = string

// InstanceType gives either the capacity of an EC2 instance type, or the terms to work it out from.
//
// +kubebuilder:validation:XValidation:rule="has(self.capacity) != has(self.limit)",message="set either capacity or limit"
// +kubebuilder:validation:XValidation:rule="has(self.limit) == has(self.shared)",message="limit and shared go together"
// +kubebuilder:validation:XValidation:rule="has(self.enis) == (has(self.shared) && self.shared)",message="set enis if, and only if, the limit is shared"
type InstanceType struct {
	// Capacity is published as it is: nothing is subtracted.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Capacity *int32 `json:"capacity,omitempty"`

	// Limit is EbsInfo.MaximumEbsAttachments in `aws ec2 describe-instance-types`.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	Limit int32 `json:"limit,omitempty"`

	// Shared says whether network interfaces count against the limit.
	Shared *bool `json:"shared,omitempty"`

	// ENIs is the most interfaces that the default network card can have.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=128
	ENIs int32 `json:"enis,omitempty"`
}

// Driver maps a CSI driver to the extended resource that counts its attachments.
//
// +kubebuilder:validation:XValidation:rule="['ebs.csi.aws.com', 'ebs.csi.eks.amazonaws.com', 'kubernetes.io/aws-ebs'].all(ebs, self.name != ebs && !(has(self.aliases) && ebs in self.aliases))",message="EBS is built in: configure it with attachments.resource and attachments.reserve"
type Driver struct {
	// Name is the CSI driver's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// Aliases are other provisioners of the same volumes, such as the in-tree one.
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:MaxLength=127
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_./]*[A-Za-z0-9])?$`
	Aliases []string `json:"aliases,omitempty"`

	// Resource is the extended resource to publish and request.
	Resource ResourceName `json:"resource"`

	// Reserve is subtracted from the count that the driver reports in CSINode.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Reserve int32 `json:"reserve,omitempty"`

	// Cap is the most to publish, for drivers that report too high a count, or none.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	Cap int32 `json:"cap,omitempty"`
}

// AllDrivers lists every driver whose attachments are counted, EBS first.
func (a *Attachments) AllDrivers() []Driver {
	return append([]Driver{{
		Name:     EBSDriver,
		Aliases:  []string{"ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs"},
		Resource: cmp.Or(a.Resource, DefaultResource),
		Reserve:  a.Reserve,
	}}, a.Drivers...)
}
