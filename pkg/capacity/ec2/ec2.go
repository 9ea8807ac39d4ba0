// Package ec2 holds the limits of each EC2 instance type.
package ec2

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// hack/ec2table writes this file from AWS's own libraries.
//
//go:embed table.csv
var tableText string

// Limits are the terms that an EC2 instance type contributes.
type Limits struct {
	// Attachments already excludes the primary interface, local disks and accelerators.
	Attachments int64
	Shared, Xen bool
	// Assumed marks the driver's answer for types that it does not list.
	Assumed bool
	// ENIs is the most that the default card can have, and Addresses the number on each.
	ENIs, Addresses int64
	// Cards is the number of network cards.
	Cards int64
}

// Table returns the limits by instance type. Callers share the map.
var Table = sync.OnceValue(func() map[string]Limits {
	_, body, _ := strings.Cut(tableText, "\n")
	rows := map[string]Limits{}
	for line := range strings.Lines(body) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		number := func(column int) int64 {
			n, err := strconv.ParseInt(cells[column], 10, 64)
			if err != nil {
				panic(fmt.Sprintf("the embedded EC2 table is damaged at %q: %v", line, err))
			}
			return n
		}
		rows[cells[0]] = Limits{
			Attachments: number(1),
			Shared:      cells[2] == "shared",
			Xen:         cells[2] == "xen",
			Assumed:     cells[3] == "default",
			ENIs:        number(4),
			Addresses:   number(5),
			Cards:       number(6),
		}
	}
	return rows
})
