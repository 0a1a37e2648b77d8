package input

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must be known on a machine that has none installed.

	"github.com/notifyhub/notifyhub/internal/fault"
)

// zones holds those that have been loaded, which takes a read of a file.
var zones sync.Map

// Zone returns the time zone with an IANA name.
func Zone(field, name string) (*time.Location, error) {
	known, _ := zones.Load(name)
	if zone, ok := known.(*time.Location); ok {
		return zone, nil
	}
	// These would mean whichever zone the node happens to run in, or are paths that
	// only some machines can follow.
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return nil, fault.Field(field, "invalid_value", "must be an IANA zone, such as Asia/Shanghai")
	}
	zones.Store(name, zone)
	return zone, nil
}
