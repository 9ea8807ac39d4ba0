// Command ec2table writes the table of EC2 attachment limits that pkg/capacity embeds. It is a
// module of its own so that AWS's libraries stay out of Berth's dependencies.
package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/amazon-vpc-resource-controller-k8s/pkg/aws/vpc"
	"github.com/kubernetes-sigs/aws-ebs-csi-driver/pkg/cloud/limits"
)

const (
	output   = "../../pkg/capacity/ec2/table.csv"
	xenLimit = 39
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "ec2table:", err)
		os.Exit(1)
	}
}

func run() error {
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows()); err != nil {
		return err
	}
	return os.WriteFile(output, table.Bytes(), 0o644)
}

func rows() [][]string {
	listed := limits.KnownInstanceTypes()
	names := slices.AppendSeq(slices.Clone(listed), maps.Keys(vpc.Limits))
	slices.Sort(names)

	table := [][]string{{"type", "limit", "slots", "origin", "enis", "addresses", "cards"}}
	for _, name := range slices.Compact(names) {
		limit, slots := limits.GetVolumeLimits(name)
		network, ok := vpc.Limits[name]
		if !ok {
			network = &vpc.VPCLimits{}
		}
		origin := "listed"
		switch {
		case network.Hypervisor == "xen":
			limit, slots = xenLimit, "xen"
		case slots == "shared" && !ok:
			continue // A shared limit says little without the number of interfaces.
		case slots == "shared" && !slices.Contains(listed, name):
			if !hasDefaultLimit(name, listed) {
				continue
			}
			origin = "default"
		}
		table = append(table, []string{
			name, strconv.Itoa(limit), slots, origin,
			strconv.Itoa(defaultCardENIs(network)), strconv.Itoa(network.IPv4PerInterface), strconv.Itoa(len(network.NetworkCards)),
		})
	}
	return table
}

// From the eighth generation on, every family has a dedicated limit.
var recentFamily = regexp.MustCompile(`^[a-z]+([89]|\d\d)`)

// These have left the API that the driver's table is made from. Their local disks and accelerators
// take slots, so the default is too high.
var retired = []string{"dl1.24xlarge", "i3.metal"}

// hasDefaultLimit is needed because the driver answers "27, shared" both for types with that limit
// and for types that it has never heard of. Those are left out, so that their nodes use CSINode.
func hasDefaultLimit(name string, listed []string) bool {
	family, _, _ := strings.Cut(name, ".")
	dedicatedSibling := slices.ContainsFunc(listed, func(other string) bool {
		_, slots := limits.GetVolumeLimits(other)
		return strings.HasPrefix(other, family+".") && slots == "dedicated"
	})
	return !dedicatedSibling && !recentFamily.MatchString(family) && !slices.Contains(retired, name)
}

func defaultCardENIs(network *vpc.VPCLimits) int {
	for _, card := range network.NetworkCards {
		if int(card.NetworkCardIndex) == network.DefaultNetworkCardIndex {
			return int(card.MaximumNetworkInterfaces)
		}
	}
	return network.Interface
}
