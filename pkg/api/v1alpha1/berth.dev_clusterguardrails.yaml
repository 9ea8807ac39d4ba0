---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: clusterguardrails.berth.dev
spec:
  group: berth.dev
  names:
    kind: ClusterGuardrails
    listKind: ClusterGuardrailsList
    plural: clusterguardrails
    shortNames:
    - guardrails
    singular: clusterguardrail
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.nodes.total
      name: Nodes
      type: integer
    - jsonPath: .status.nodes.windows
      name: Windows
      type: integer
    - jsonPath: .status.nodes.fargate
      name: Fargate
      type: integer
    - jsonPath: .status.nodes.controlPlane
      name: Control-Plane
      type: integer
    - jsonPath: .status.conditions[?(@.type=="AttachmentsReady")].status
      name: Attachments-Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="AttachmentsReady")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterGuardrails holds Berth's settings, and the facts that
          its rules need about the cluster.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: |-
              Settings are the choices of a cluster's operator. The zero value is the default.
              The chart's values and .berth.yaml have the same keys.
            properties:
              attachments:
                description: Attachments configures volume attachment capacity.
                properties:
                  bootVolumes:
                    description: |-
                      BootVolumes is the number of EBS volumes that a node starts with. The default is 1, or 2 on
                      Bottlerocket and EKS Auto Mode.
                    format: int32
                    maximum: 128
                    minimum: 0
                    type: integer
                  clusterAutoscalerTagged:
                    description: |-
                      ClusterAutoscalerTagged confirms that Cluster Autoscaler's node groups carry the tags from
                      `berth export autoscaler-tags`. The cluster cannot show that.
                    type: boolean
                  drivers:
                    description: Drivers lists the CSI drivers, other than EBS, whose
                      attachments are counted.
                    items:
                      description: Driver maps a CSI driver to the extended resource
                        that counts its attachments.
                      properties:
                        aliases:
                          description: Aliases are other provisioners of the same
                            volumes, such as the in-tree one.
                          items:
                            maxLength: 127
                            pattern: ^[A-Za-z0-9]([-A-Za-z0-9_./]*[A-Za-z0-9])?$
                            type: string
                          maxItems: 4
                          type: array
                        cap:
                          description: Cap is the most to publish, for drivers that
                            report too high a count, or none.
                          format: int32
                          maximum: 1024
                          minimum: 1
                          type: integer
                        name:
                          description: Name is the CSI driver's name.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          type: string
                        reserve:
                          description: Reserve is subtracted from the count that the
                            driver reports in CSINode.
                          format: int32
                          maximum: 1024
                          minimum: 0
                          type: integer
                        resource:
                          description: Resource is the extended resource to publish
                            and request.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                          x-kubernetes-validations:
                          - message: an extended resource cannot be under kubernetes.io
                              or start with requests.
                            rule: '!self.contains(''kubernetes.io/'') && !self.startsWith(''requests.'')'
                      required:
                      - name
                      - resource
                      type: object
                      x-kubernetes-validations:
                      - message: 'EBS is built in: configure it with attachments.resource
                          and attachments.reserve'
                        rule: '[''ebs.csi.aws.com'', ''ebs.csi.eks.amazonaws.com'',
                          ''kubernetes.io/aws-ebs''].all(ebs, self.name != ebs &&
                          !(has(self.aliases) && ebs in self.aliases))'
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                    x-kubernetes-validations:
                    - message: each driver needs a resource of its own
                      rule: self.all(a, self.exists_one(b, b.resource == a.resource))
                    - message: an alias can belong to only one driver
                      rule: self.all(a, !has(a.aliases) || a.aliases.all(alias, self.exists_one(b,
                        b.name == alias || has(b.aliases) && alias in b.aliases)))
                  instanceTypes:
                    additionalProperties:
                      description: InstanceType gives either the capacity of an EC2
                        instance type, or the terms to work it out from.
                      properties:
                        capacity:
                          description: 'Capacity is published as it is: nothing is
                            subtracted.'
                          format: int32
                          maximum: 1024
                          minimum: 0
                          type: integer
                        enis:
                          description: ENIs is the most interfaces that the default
                            network card can have.
                          format: int32
                          maximum: 128
                          minimum: 1
                          type: integer
                        limit:
                          description: Limit is EbsInfo.MaximumEbsAttachments in `aws
                            ec2 describe-instance-types`.
                          format: int32
                          maximum: 1024
                          minimum: 1
                          type: integer
                        shared:
                          description: Shared says whether network interfaces count
                            against the limit.
                          type: boolean
                      type: object
                      x-kubernetes-validations:
                      - message: set either capacity or limit
                        rule: has(self.capacity) != has(self.limit)
                      - message: limit and shared go together
                        rule: has(self.limit) == has(self.shared)
                      - message: set enis if, and only if, the limit is shared
                        rule: has(self.enis) == (has(self.shared) && self.shared)
                    description: InstanceTypes adds EC2 instance types to the built-in
                      table, or replaces its rows.
                    maxProperties: 512
                    type: object
                    x-kubernetes-validations:
                    - message: a key must be an EC2 instance type, such as m5.large
                      rule: self.all(name, name.matches('^[a-z0-9][-a-z0-9.]{0,40}[.][-a-z0-9]{1,20}$'))
                  networking:
                    description: Networking is auto (the default), allENIs or overlay.
                    enum:
                    - auto
                    - allENIs
                    - overlay
                    type: string
                  podSubnets:
                    description: |-
                      PodSubnets is the most subnets of one zone from which the VPC CNI can take a node's addresses:
                      the node's own, and those tagged kubernetes.io/role/cni. The default is 2.
                    format: int32
                    maximum: 64
                    minimum: 1
                    type: integer
                  reserve:
                    description: Reserve is the number of EBS attachments to keep
                      free on each node.
                    format: int32
                    maximum: 1024
                    minimum: 0
                    type: integer
                  resource:
                    description: Resource is the extended resource for EBS. The default
                      is eks.ebsnodeoperator/attachments.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: an extended resource cannot be under kubernetes.io
                        or start with requests.
                      rule: '!self.contains(''kubernetes.io/'') && !self.startsWith(''requests.'')'
                  takeOver:
                    description: TakeOver replaces values that another publisher,
                      such as eks-ebs-node-operator, put on nodes.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: a driver cannot use the resource that counts EBS attachments
                  rule: '!has(self.drivers) || self.drivers.all(d, d.resource != (has(self.resource)
                    ? self.resource : ''eks.ebsnodeoperator/attachments''))'
              excludedNamespaces:
                description: ExcludedNamespaces are neither checked nor fixed. The
                  chart adds its own and the engine's.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 128
                type: array
              exemptionAnnotation:
                description: ExemptionAnnotation lets a pod template exempt itself
                  with berth.dev/exempt. The default is true.
                type: boolean
              exemptions:
                description: Exemptions turn rules off for workloads that one cannot
                  edit.
                items:
                  description: Exemption turns rules off for the workloads that match
                    all of its selectors.
                  properties:
                    namespaces:
                      description: Namespaces may hold the wildcards * and ?. Leave
                        it out to match every namespace.
                      items:
                        maxLength: 63
                        pattern: ^[-a-z0-9*?]+$
                        type: string
                      maxItems: 64
                      minItems: 1
                      type: array
                    podLabels:
                      additionalProperties:
                        type: string
                      description: PodLabels must all be on the pod or its template.
                      maxProperties: 16
                      minProperties: 1
                      type: object
                    rules:
                      description: Rules are the names of the rules to turn off.
                      items:
                        type: string
                      maxItems: 64
                      minItems: 1
                      type: array
                  required:
                  - rules
                  type: object
                  x-kubernetes-validations:
                  - message: an exemption needs namespaces or podLabels
                    rule: has(self.namespaces) || has(self.podLabels)
                maxItems: 128
                type: array
              fargate:
                description: Fargate describes the cluster's use of EKS Fargate.
                properties:
                  nodeLabelKeys:
                    description: NodeLabelKeys are the selector keys that move from
                      a Fargate pod to its node's labels.
                    items:
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: a key cannot be one that Fargate nodes already carry,
                        a control-plane role, a Windows build, or one of Berth's own
                      rule: self.all(key, !key.matches('^((beta[.])?kubernetes[.]io/(os|arch|hostname|role)|(topology|failure-domain[.]beta)[.]kubernetes[.]io/(zone|region)|node-role[.]kubernetes[.]io/(master|control-?plane|etcd)|node[.]kubernetes[.]io/(microk8s-controlplane|windows-build)|eks[.]amazonaws[.]com/compute-type|([^/]+[.])?berth[.]dev/.+)$'))
                  profiles:
                    description: Profiles repeats the cluster's Fargate profiles,
                      which only the AWS API knows.
                    items:
                      description: FargateProfile claims pods for Fargate.
                      properties:
                        name:
                          description: Name is the profile's name in AWS.
                          maxLength: 100
                          pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                          type: string
                        nodeLabels:
                          additionalProperties:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          description: NodeLabels are put on the nodes of this profile's
                            pods.
                          maxProperties: 16
                          type: object
                          x-kubernetes-validations:
                          - message: a key must be a valid label key
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          - message: a key cannot be one that Fargate nodes already
                              carry, a control-plane role, a Windows build, or one
                              of Berth's own
                            rule: self.all(key, !key.matches('^((beta[.])?kubernetes[.]io/(os|arch|hostname|role)|(topology|failure-domain[.]beta)[.]kubernetes[.]io/(zone|region)|node-role[.]kubernetes[.]io/(master|control-?plane|etcd)|node[.]kubernetes[.]io/(microk8s-controlplane|windows-build)|eks[.]amazonaws[.]com/compute-type|([^/]+[.])?berth[.]dev/.+)$'))
                        selectors:
                          description: 'Selectors are alternatives: a pod that matches
                            one is claimed.'
                          items:
                            description: |-
                              FargateSelector matches pods. The wildcards * and ? work in the namespace, keys and values.
                              Nothing else but label characters is accepted, because the rules turn these into regular expressions.
                            properties:
                              labels:
                                additionalProperties:
                                  description: LabelPattern is the value of a label,
                                    with the wildcards * and ?.
                                  maxLength: 63
                                  pattern: ^[-A-Za-z0-9_.*?]*$
                                  type: string
                                description: Labels must all be on the pod.
                                maxProperties: 16
                                type: object
                                x-kubernetes-validations:
                                - message: a key may hold only label characters, *
                                    and ?
                                  rule: self.all(key, key.matches('^[-A-Za-z0-9_./*?]{1,317}$'))
                              namespace:
                                description: Namespace is the pod's namespace.
                                maxLength: 63
                                pattern: ^[-a-z0-9*?]+$
                                type: string
                            required:
                            - namespace
                            type: object
                          maxItems: 5
                          minItems: 1
                          type: array
                      required:
                      - name
                      - selectors
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              fix:
                description: Fix lets enforce repair a fault instead of denying it.
                  The default is true.
                type: boolean
              mode:
                default: audit
                description: Mode applies to the core rules. The other rules follow
                  it as far as warn.
                enum:
                - audit
                - warn
                - enforce
                type: string
              rules:
                additionalProperties:
                  description: RuleSettings override the general settings for one
                    rule.
                  properties:
                    fix:
                      description: Fix replaces the general fix setting.
                      type: boolean
                    mode:
                      description: Mode replaces the general mode.
                      enum:
                      - audit
                      - warn
                      - enforce
                      type: string
                  type: object
                description: Rules overrides mode and fix by rule name.
                maxProperties: 64
                type: object
            type: object
          status:
            description: |-
              Facts summarise a cluster for the rules. Every list in them is capped and none names a node,
              so admission costs the same in a cluster of any size.
            properties:
              conditions:
                description: Conditions say whether attachment requests are safe,
                  and if not, why and what to do.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              controlPlaneOverflow:
                description: ControlPlaneOverflow is set when some control-plane nodes
                  are in no group.
                type: boolean
              defaultStorageClass:
                description: DefaultStorageClass is the class of a claim that names
                  none.
                type: string
              groups:
                description: Groups are the distinct sets of labels and taints that
                  nodes have.
                items:
                  description: |-
                    NodeGroup stands for nodes that are alike. While a cluster has few distinct nodes, a group is
                    exact. Past the cap, groups are merged, and one then matches whatever any of its nodes may match.
                  properties:
                    attachments:
                      additionalProperties:
                        format: int64
                        type: integer
                      description: Attachments holds the most that one of the nodes
                        advertises of each attachment resource.
                      type: object
                    controlPlane:
                      type: boolean
                    kind:
                      description: NodeKind tells ordinary nodes from those that run
                        only some pods.
                      type: string
                    labels:
                      additionalProperties:
                        items:
                          type: string
                        type: array
                      description: |-
                        Labels holds the values that the nodes have for each key. The list is empty where values are
                        left out, as for a per-node label: any value may then be there.
                      type: object
                    omitted:
                      description: |-
                        Omitted lists the prefixes of keys that are left out because there were too many, as with
                        node-feature-discovery's labels. Any requirement on such a key may hold.
                      items:
                        type: string
                      type: array
                    partial:
                      description: Partial lists the keys that only some of the nodes
                        have.
                      items:
                        type: string
                      type: array
                    remembered:
                      description: |-
                        Remembered marks the union of all nodes ever seen with these taints that do not run Linux. It
                        stands for pools that have scaled to zero.
                      type: boolean
                    taints:
                      description: Taints are the lasting taints that keep pods off.
                      items:
                        description: Taint is a node's taint, without its time.
                        properties:
                          effect:
                            type: string
                          key:
                            type: string
                          value:
                            type: string
                        required:
                        - effect
                        - key
                        - value
                        type: object
                      type: array
                    windows:
                      type: boolean
                  required:
                  - controlPlane
                  - kind
                  - remembered
                  - windows
                  type: object
                type: array
              injectable:
                description: Injectable lists the attachment resources that are safe
                  to add to pods.
                items:
                  type: string
                type: array
              nodes:
                description: Nodes counts the nodes by kind.
                properties:
                  controlPlane:
                    format: int32
                    type: integer
                  fargate:
                    format: int32
                    type: integer
                  total:
                    format: int32
                    type: integer
                  windows:
                    format: int32
                    type: integer
                required:
                - controlPlane
                - fargate
                - total
                - windows
                type: object
              runtimeClasses:
                additionalProperties:
                  description: RuntimeClass is what a RuntimeClass adds to its pods.
                  properties:
                    nodeSelector:
                      additionalProperties:
                        type: string
                      type: object
                    tolerations:
                      items:
                        description: |-
                          The pod this Toleration is attached to tolerates any taint that matches
                          the triple <key,value,effect> using the matching operator <operator>.
                        properties:
                          effect:
                            description: |-
                              Effect indicates the taint effect to match. Empty means match all taint effects.
                              When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                            type: string
                          key:
                            description: |-
                              Key is the taint key that the toleration applies to. Empty means match all taint keys.
                              If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                            type: string
                          operator:
                            description: |-
                              Operator represents a key's relationship to the value.
                              Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                              Exists is equivalent to wildcard for value, so that a pod can
                              tolerate all taints of a particular category.
                              Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                            type: string
                          tolerationSeconds:
                            description: |-
                              TolerationSeconds represents the period of time the toleration (which must be
                              of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                              it is not set, which means tolerate the taint forever (do not evict). Zero and
                              negative values will be treated as 0 (evict immediately) by the system.
                            format: int64
                            type: integer
                          value:
                            description: |-
                              Value is the taint value the toleration matches to.
                              If the operator is Exists, the value should be empty, otherwise just a regular string.
                            type: string
                        type: object
                      type: array
                  type: object
                description: RuntimeClasses holds each RuntimeClass's scheduling constraints,
                  by name.
                type: object
              storageClasses:
                additionalProperties:
                  type: string
                description: StorageClasses holds the provisioner of each class whose
                  volumes are counted, by name.
                type: object
              tightCounts:
                additionalProperties:
                  additionalProperties:
                    items:
                      format: int64
                      type: integer
                    type: array
                  description: CountsByZone holds numbers of volumes by the zone of
                    their nodes, which is empty for nodes without one.
                  type: object
                description: |-
                  TightCounts lists, by resource, the numbers of volumes that some node could attach although it
                  advertises fewer. Such a request could take a pod's only node away, so it is added only where a
                  group is sure to have room. A count outlives its nodes, since pools scale to zero.
                type: object
              validUntil:
                description: ValidUntil is when the facts expire. The syncer renews
                  it every few minutes.
                format: date-time
                type: string
              windows:
                description: Windows holds what marks a node as one of Windows, or
                  of any other system but Linux.
                properties:
                  keys:
                    description: Keys are the label keys that only Windows nodes have.
                    items:
                      type: string
                    type: array
                  labels:
                    additionalProperties:
                      items:
                        type: string
                      type: array
                    description: Labels holds the Windows-only values of each key.
                    type: object
                  overflow:
                    description: Overflow is set when marks were dropped. No workload
                      then gets a Linux selector.
                    type: boolean
                  taints:
                    description: Taints are the taints that only Windows nodes have.
                    items:
                      description: Taint is a node's taint, without its time.
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        value:
                          type: string
                      required:
                      - effect
                      - key
                      - value
                      type: object
                    type: array
                type: object
            type: object
        type: object
        x-kubernetes-validations:
        - message: the policies read only the object named default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources:
      status: {}
