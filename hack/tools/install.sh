#!/usr/bin/env bash
# Links the named tools into bin/tools. A tool that is not yet in the user's cache is fetched or
# built first. The cache is keyed by version, so every checkout shares it.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${BERTH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/berth}
links=$root/bin/tools
: "${KUBERNETES:?set KUBERNETES to a pinned version, as the Makefile does}"

etcd=3.4.16
golangci_lint=2.12.2
regal=0.39.0

gatekeeper=github.com/open-policy-agent/gatekeeper/v3
kyverno=github.com/kyverno/kyverno

fail() {
	echo "tools: $*" >&2
	exit 1
}

has_conda() { command -v micromamba >/dev/null; }

# pinned FOLDER MODULE prints the version that the folder's go.mod requires.
pinned() { awk -v module="$2" '$1 == module && $2 ~ /^v/ { print $2; exit }' "$root/$1/go.mod"; }

# link TARGET NAME
link() {
	mkdir -p "$(dirname "$links/$2")"
	[[ $(readlink "$links/$2") == "$1" ]] || ln -sfn "$1" "$links/$2"
}

# once PATH PROGRESS COMMAND... has the command write to $staged, then moves that to the path, so
# that an interrupted build leaves nothing that looks finished.
once() {
	local path=$1 progress=$2 staged=$1.$$
	shift 2
	[[ -e $path ]] && return
	echo "tools: $progress" >&2
	mkdir -p "$(dirname "$path")"
	"$@"
	mv "$staged" "$path"
}

# conda FOLDER PACKAGE... A conda environment cannot be moved, so a marker says that it is whole.
conda() {
	local folder=$1
	shift
	[[ -e $folder/.complete ]] && return
	echo "tools: fetching $* from conda-forge" >&2
	rm -rf "$folder"
	micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >&2
	touch "$folder/.complete"
}

go_build() { go build -C "$root/$1" -buildvcs=false -ldflags="-s -w ${3:-}" -o "$staged" "$2"; }

# build NAME FOLDER MODULE PACKAGE [LDFLAGS] builds a tool that the folder's go.mod pins.
build() {
	local version
	version=$(pinned "$2" "$3")
	once "$cache/$1-$version/$1" "building $1 $version (once; a first build can take minutes)" go_build "$2" "$3$4" "${5:-}"
	link "$cache/$1-$version/$1" "$1"
}

# Kubernetes reports v0.0.0 unless it is told its version, and Helm then refuses every chart.
kubernetes_ldflags() {
	local package
	for package in k8s.io/component-base/version k8s.io/client-go/pkg/version; do
		echo -n "-X $package.gitVersion=$(pinned hack/tools/kubernetes k8s.io/kubernetes) "
		echo -n "-X $package.gitMajor=${KUBERNETES%.*} -X $package.gitMinor=${KUBERNETES#*.} "
	done
}

# conda_control_plane NAME KUBERNETES HELM
conda_control_plane() {
	has_conda || fail "Kubernetes $KUBERNETES comes from conda-forge: put micromamba on PATH, or use KUBERNETES=1.36"
	local folder=$cache/kubernetes-$2-helm-$3
	conda "$folder" "kubernetes-server=$2" "kubernetes-client=$2" "etcd=$etcd" "kubernetes-helm=$3"
	link "$folder/bin/$1" "$1"
}

control_plane() {
	case $KUBERNETES/$1 in
	1.30/*) conda_control_plane "$1" 1.30.3 3.19.0 ;;
	1.34-helm3/*) conda_control_plane "$1" 1.34.3 3.19.0 ;;
	1.34/*) conda_control_plane "$1" 1.34.3 4.2.0 ;;
	1.36/etcd) build etcd hack/tools/kubernetes go.etcd.io/etcd/server/v3 "" ;;
	# The chart takes a Helm without a commit for a library's, and does not ask it to print logs.
	1.36/helm) build helm hack/tools/kubernetes helm.sh/helm/v4 /cmd/helm "-X helm.sh/helm/v4/internal/version.gitCommit=source" ;;
	1.36/*) build "$1" hack/tools/kubernetes k8s.io/kubernetes "/cmd/$1" "$(kubernetes_ldflags)" ;;
	*) fail "KUBERNETES is $KUBERNETES, but only 1.30, 1.34, 1.34-helm3 and 1.36 are pinned" ;;
	esac
	# The local cluster reads this folder, so that runs on two versions can share a checkout.
	link "$(readlink "$links/$1")" "kubernetes-$KUBERNETES/$1"
}

go_install() { GOBIN=$staged/bin go install "$1"; }

# linter NAME VERSION PACKAGE
linter() {
	local folder=$cache/$1-$2
	if has_conda; then
		folder+=-conda
		conda "$folder" "$1=$2"
	else
		once "$folder" "building $1 $2 (once; this can take minutes)" go_install "$3@v$2"
	fi
	link "$folder/bin/$1" "$1"
}

module_folder() {
	go mod download -C "$root/test" "$1"
	go list -C "$root/test" -m -f '{{.Dir}}' "$1"
}

copy_gatekeeper_chart() {
	cp -R "$(module_folder $gatekeeper)/charts/gatekeeper" "$staged"
	chmod -R u+w "$staged"
}

# Kyverno's chart takes its CRDs from subcharts that are not in the module, which has them elsewhere.
copy_kyverno_chart() {
	local module
	module=$(module_folder $kyverno)
	mkdir -p "$staged/crds"
	cp -R "$module"/charts/kyverno/{templates,values.yaml} "$staged"
	cp "$module"/config/crds/*/*.yaml "$staged/crds"
	# They do not fit in a release's Secret, so the local cluster applies them itself.
	echo crds/ >"$staged/.helmignore"
	sed '/^dependencies:/,$d' "$module/charts/kyverno/Chart.yaml" >"$staged/Chart.yaml"
	chmod -R u+w "$staged"
}

# chart ENGINE MODULE
chart() {
	local folder
	folder=$cache/$1-chart-$(pinned test "$2")
	once "$folder" "copying the chart of $1 from its module" "copy_$1_chart"
	link "$folder" "charts/$1"
}

for tool; do
	case $tool in
	etcd | kube-apiserver | kube-scheduler | kube-controller-manager | kubectl | helm) control_plane "$tool" ;;
	gatekeeper)
		build gatekeeper test $gatekeeper ""
		chart gatekeeper $gatekeeper
		;;
	gator) build gator test $gatekeeper /cmd/gator ;;
	kyverno-admission-controller)
		build "$tool" test $kyverno /cmd/kyverno
		chart kyverno $kyverno
		;;
	kyverno-chart) chart kyverno $kyverno ;;
	kyverno-reports-controller) build "$tool" test $kyverno /cmd/reports-controller ;;
	kyverno) build kyverno test $kyverno /cmd/cli/kubectl-kyverno ;;
	controller-gen) build controller-gen hack/tools/codegen sigs.k8s.io/controller-tools /cmd/controller-gen ;;
	golangci-lint) linter golangci-lint $golangci_lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint ;;
	regal) linter regal $regal github.com/open-policy-agent/regal ;;
	*) fail "no tool is named $tool" ;;
	esac
done
