package capacity_test

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/fixture"
)

var _ = Describe("the EC2 table", func() {
	It("gives a planned machine no more than its node will get, under any networking", func() {
		random := rand.New(rand.NewPCG(1, 2))
		flip := func() bool { return random.IntN(2) == 0 }
		for _, name := range (capacity.Calculator{}).InstanceTypes() {
			calculator := capacity.Calculator{
				Settings: settings{Reserve: random.Int32N(4)},
				VPCCNI:   &addons.VPCCNI{MaxENI: random.Int64N(6), PrefixDelegation: flip(), CustomNetworking: flip(), Trunk: flip(), MultiNIC: flip(), Spills: flip()},
			}
			planned, known := calculator.Machine(capacity.Machine{InstanceType: name})
			Expect(known).To(BeTrue(), name)
			node := fixture.Node("a", name, fixture.Advertising(corev1.ResourcePods, random.Int64N(750)))
			Expect(*only(calculator, node, nil).Value).To(BeNumerically(">=", planned), name)
		}
	})

	// The file has the columns name, hypervisor, max_ebs_attachments, limit_type and
	// max_enis_default_card, from `aws ec2 describe-instance-types`.
	It("agrees with the file that BERTH_EC2_REFERENCE names", func() {
		path := os.Getenv("BERTH_EC2_REFERENCE")
		if path == "" {
			Skip("BERTH_EC2_REFERENCE is not set")
		}
		text, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		Expect(err).NotTo(HaveOccurred())
		number := func(cell string) int64 {
			n, err := strconv.ParseInt(cell, 10, 64)
			Expect(err).NotTo(HaveOccurred())
			return n
		}

		var absent, wrong []string
		for _, row := range rows[1:] {
			want := number(row[2]) - 1
			switch {
			case row[1] == "xen":
				want = 38
			case row[3] == "shared":
				want = max(0, want-(number(row[4])-1))
			}
			switch got, known := (capacity.Calculator{}).Machine(capacity.Machine{InstanceType: row[0]}); {
			case !known:
				absent = append(absent, row[0])
			case got != want:
				wrong = append(wrong, strings.Join(row, ",")+" got "+strconv.FormatInt(got, 10))
			}
		}
		GinkgoWriter.Printf("%d types, %d wrong, absent: %v\n", len(rows)-1, len(wrong), absent)
		Expect(wrong).To(BeEmpty())
		Expect(len(absent)).To(BeNumerically("<", len(rows)/100), "absent: %v", absent)
	})
})
