SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-print-directory

# These settings are part of the build cache's key. With one set for the product, the tests and the
# tools, the Kubernetes libraries compile once.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath

# conda-forge has 1.34 ready-made. 1.36 is built from Go modules, so Go alone is enough.
export KUBERNETES ?= $(if $(shell command -v micromamba),1.34,1.36)
export KUBEBUILDER_ASSETS := $(CURDIR)/bin/tools/kubernetes-$(KUBERNETES)
export PATH := $(CURDIR)/bin/tools:$(PATH)

ENGINE ?= gatekeeper
ENGINES ?= gatekeeper kyverno native
export FOCUS ?=
export LABELS ?= !slow
# The specs share a cluster, so their order is the same from run to run. Another seed tries another.
SEED ?= 1799066819

need := hack/tools/install.sh
control-plane := etcd kube-apiserver kube-scheduler kube-controller-manager kubectl helm
gatekeeper-tools := gatekeeper
kyverno-tools := kyverno-admission-controller kyverno-reports-controller
go-modules := . test hack/ec2table

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/berth and bin/syncer
	go build -o bin/ ./cmd/...

.PHONY: tools
tools: ## Put the control plane, helm, kubectl, the engines and their CLIs in bin/tools
	@$(need) $(control-plane) $(gatekeeper-tools) gator $(kyverno-tools) kyverno

.PHONY: demo
demo: build ## Show the five failures on a local cluster (ENGINE=gatekeeper|kyverno|native, KEEP=1)
	@$(need) $(control-plane) $($(ENGINE)-tools)
	@go build -C test -o ../bin/demo ./demo
	@bin/demo --engine=$(ENGINE) $(if $(filter-out 0,$(KEEP)),--keep)

.PHONY: test
test: build ## Run the unit, controller, conformance, chart and browser tests
	@$(need) etcd kube-apiserver kubectl helm
	hack/test.sh . ./...
	hack/test.sh hack/ec2table ./...
	hack/test.sh test $$(go list -C test ./... | grep -Ev '/(e2e|karpenter|conformance/kyverno)$$')

.PHONY: e2e
e2e: e2e-offline e2e-clusters ## Test on real engines (ENGINES, KUBERNETES, FOCUS=regexp, LABELS)
	$(MAKE) demo ENGINE=native KEEP=0

.PHONY: e2e-full
e2e-full: e2e-offline ## Run e2e on Kubernetes 1.34, with the slow specs, and on 1.36, then each demo
	$(MAKE) e2e-clusters KUBERNETES=1.34 LABELS=
	$(MAKE) e2e-clusters KUBERNETES=1.36
	for engine in $(ENGINES); do $(MAKE) demo ENGINE=$$engine KEEP=0; done

.PHONY: e2e-oldest
e2e-oldest: ## Run the specs that need a cluster on the oldest Kubernetes and Helm that each engine needs
	$(MAKE) e2e-clusters KUBERNETES=1.30 ENGINES='gatekeeper kyverno'
	$(MAKE) e2e-clusters KUBERNETES=1.34-helm3 ENGINES=native LABELS=

# These suites link Kyverno or Karpenter, whose builds `make test` should not wait for.
.PHONY: e2e-offline
e2e-offline: build tools
	hack/test.sh test ./conformance/kyverno ./karpenter

# Much of a suite's time is spent waiting, so the engines run side by side.
.PHONY: e2e-clusters
e2e-clusters: build ## Run only the specs of e2e that need a cluster
	@$(need) $(control-plane) kyverno-chart $(foreach engine,$(ENGINES),$($(engine)-tools))
	go test -C test -vet=off -c -o ../bin/e2e.test ./e2e
	@$(MAKE) --jobs --keep-going $(ENGINES:%=e2e-on-%)

e2e-on-%:
	@cd test/e2e && ENGINE=$* ../../bin/e2e.test -test.timeout=0 -ginkgo.no-color -ginkgo.silence-skips -ginkgo.seed=$(SEED) \
		-ginkgo.focus="$$FOCUS" -ginkgo.label-filter="$$LABELS" 2>&1 | sed -u 's/^/[$*] /'

.PHONY: bench
bench: build tools ## Measure Berth beside its references
	go run -C test ./bench $(BENCH)

.PHONY: generate
generate: ## Write the CRD, the policies, the chart's schema and the EC2 table from their sources
	@$(need) controller-gen
	bin/tools/controller-gen object crd paths=./pkg/api/... output:crd:dir=pkg/api/v1alpha1
	cp pkg/api/v1alpha1/berth.dev_clusterguardrails.yaml charts/berth/crds/
	go run -C test ./generate
	go run ./hack/chartschema
	go run -C hack/ec2table .

.PHONY: verify
verify: ## Fail if generated files are stale
	@hack/verify.sh

.PHONY: lint
lint: ## Lint the Go, the Rego and the chart
	@$(need) golangci-lint regal helm
	for module in $(go-modules); do (cd $$module && go vet ./... && golangci-lint run --config $(CURDIR)/.golangci.yaml ./...); done
	bin/tools/regal lint policies/rego
	for engine in $(ENGINES); do helm lint --strict --quiet charts/berth --set engine=$$engine,mode=enforce,image.repository=berth; done

.PHONY: image
image: ## Build the OCI image, and push it if IMAGE names a repository
	go run ./hack/image

.PHONY: dist
dist: ## Build the CLI archives, the packaged chart and the krew manifest in dist/
	@$(need) helm
	go run ./hack/dist

.PHONY: clean
clean: ## Remove bin and dist. Tools stay in the user's cache
	rm -rf bin dist
