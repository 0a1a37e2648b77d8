// Command bench drives the real binary over HTTP, on both stores, checks what was
// stored, and prints each figure beside its goal. docs/performance.md has the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

var (
	duration   = flag.Duration("time", 10*time.Second, "length of one run")
	runs       = flag.Int("runs", 3, "runs of each row; the median is printed")
	onlyRows   = flag.String("rows", "", "only the rows whose name matches this pattern")
	onlyStore  = flag.String("store", "", "only this store: sqlite or mysql")
	gotifyURL  = flag.String("gotify", "", "also drive the Gotify at this http://host:port, and judge by the ratio to it")
	gotifyUser = flag.String("gotify-user", "admin:admin", "Gotify's user:password")
	profile    = flag.String("profile-listen", "", "address on which the server offers its profiler")
)

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(1) // a second thread of load would only spin on the server's cores
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// figure is one run's result.
type figure struct {
	rate     float64 // per second
	p50, p99 time.Duration
	memory   int // the server's peak, in MB
}

func (t timings) figure(perCall int) figure {
	return figure{rate: t.perSecond() * float64(perCall), p50: t.percentile(50), p99: t.percentile(99)}
}

func (t timings) delays() figure { return figure{p50: t.percentile(50), p99: t.percentile(99)} }

// median returns the middle one of some runs.
func median(figures []figure) figure {
	slices.SortFunc(figures, func(a, b figure) int {
		return cmp.Or(cmp.Compare(a.rate, b.rate), cmp.Compare(a.p50, b.p50), cmp.Compare(a.memory, b.memory))
	})
	return figures[len(figures)/2]
}

func run() error {
	wanted, err := regexp.Compile(*onlyRows)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "notifyhub-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := testbed.Build(dir)
	if err != nil {
		return err
	}
	stores, stop, err := startStores(binary)
	defer stop()
	if err != nil {
		return err
	}
	fmt.Printf("%d cores; the median of %d runs of %s\n\n", runtime.NumCPU(), *runs, *duration)
	for _, r := range append(rows(), featureRows()...) {
		if wanted.MatchString(r.name) {
			if err := report(r, stores); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	return nil
}

// report lets the peer and the stores take turns, so that a machine whose speed
// drifts treats them alike.
func report(r row, stores []store) error {
	fmt.Println(r.name)
	figures := map[string][]figure{}
	for run := 0; run == 0 || (run < *runs && !r.once); run++ {
		if *gotifyURL != "" && r.peer != nil {
			f, err := r.peer()
			if err != nil {
				return fmt.Errorf("gotify: %w", err)
			}
			figures["gotify"] = append(figures["gotify"], f)
		}
		for _, s := range stores {
			f, err := s.measure(r.measure)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			figures[s.name] = append(figures[s.name], f)
		}
	}
	var peer figure
	if figures["gotify"] != nil {
		peer = median(figures["gotify"])
		fmt.Printf("  %-8s %s\n", "gotify", peer)
	}
	for _, s := range stores {
		f := median(figures[s.name])
		fmt.Printf("  %-8s %-48s %s\n", s.name, f, r.goalOn(s).judge(f, peer))
	}
	return nil
}

// store is where a server keeps its data.
type store struct {
	name   string
	binary string
	mysql  *testbed.MySQL
	redis  *testbed.Redis
}

func startStores(binary string) (stores []store, stop func(), err error) {
	stop = func() {}
	if *onlyStore != "mysql" {
		stores = append(stores, store{name: "sqlite", binary: binary})
	}
	if *onlyStore == "sqlite" {
		return stores, stop, nil
	}
	if err := testbed.Missing(); err != nil {
		fmt.Printf("The cluster is not measured: %v\n", err)
		return stores, stop, nil
	}
	cluster := store{name: "mysql", binary: binary}
	if cluster.mysql, err = testbed.StartMySQL("--innodb-buffer-pool-size=1G"); err != nil {
		return nil, stop, err
	}
	if cluster.redis, err = testbed.StartRedis(); err != nil {
		return nil, cluster.mysql.Remove, err
	}
	fmt.Println("mysql is", cluster.mysql.Version)
	return append(stores, cluster), func() { cluster.mysql.Remove(); cluster.redis.Remove() }, nil
}

// measure runs one measurement on a new server with an empty database.
func (s store) measure(measure func(*server) (figure, error)) (f figure, err error) {
	var databaseURL, redisURL string
	if s.mysql != nil {
		if databaseURL, err = s.mysql.NewDatabase(); err != nil {
			return f, err
		}
		redisURL = s.redis.URL()
		defer func() { err = errors.Join(err, s.mysql.DropDatabase(databaseURL)) }()
	}
	dir, err := os.MkdirTemp("", "notifyhub-bench-")
	if err != nil {
		return f, err
	}
	node := testbed.NewNode(s.binary, dir, append(testbed.Settings(databaseURL, redisURL), "PROFILE_LISTEN="+*profile)...)
	defer node.Remove()
	if err := node.Start(); err != nil {
		return f, err
	}
	target, err := newServer(node, databaseURL)
	if err != nil {
		return f, err
	}
	return measure(target)
}
