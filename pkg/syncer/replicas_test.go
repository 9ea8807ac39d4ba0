package syncer_test

import (
	"errors"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-dev/berth/pkg/fixture"
)

var _ = It("a replica stays ready while it takes over, though the nodes are slow to list", func() {
	create(fixture.Node("a", "m5.large"))
	leader := start("--leader-elect")
	Eventually(value("a")).Should(Equal(24))

	health, listing := freeAddress(), make(chan struct{}, 1)
	startWith(func(request *http.Request) error {
		if request.URL.Path != "/api/v1/nodes" {
			return nil
		}
		select {
		case listing <- struct{}{}:
		default:
		}
		<-request.Context().Done()
		return errors.New("no answer")
	}, "--leader-elect", "--health-probe-bind-address="+health)
	Eventually(fetch(health, "/readyz")).Should(Equal("ok"))

	leader.stop()
	Eventually(listing).Should(Receive())
	Expect(fetch(health, "/readyz")()).To(Equal("ok"))
})
