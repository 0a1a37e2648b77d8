package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

const recipients = 100_000

// text is about 200 bytes of title and body, as JSON members.
const (
	title = "采购单已关闭"
	body  = "您的采购单 PO-20270102-000731 已由供应商关闭，未发货的 3 项配件不再配送。货款将在两个工作日内退回，请进入采购订单查看详情。"
	text  = `"title":"` + title + `","body":"` + body + `","topic":"order"`
)

// server is a running notifyhub, with a stored API key such as an application has.
type server struct {
	node        *testbed.Node
	databaseURL string
	admin       testbed.Client
	sender      testbed.Client
}

func newServer(node *testbed.Node, databaseURL string) (*server, error) {
	s := &server{node: node, databaseURL: databaseURL, admin: testbed.Client{URL: node.URL, Credential: testbed.AdminKey}}
	var made struct{ Key string }
	if err := s.admin.Call("POST /v1/api-keys", testbed.Object{"application": "bench"}, &made); err != nil {
		return nil, err
	}
	s.sender = testbed.Client{URL: node.URL, Credential: made.Key}
	// A cluster reads from the database for its first seconds.
	return s, await(func() (bool, error) { return s.hasMetric("notifyhub_cache_trusted 1") })
}

func (s *server) hasMetric(line string) (bool, error) {
	metrics, err := s.admin.Try("GET /metrics", nil)
	return strings.Contains(string(metrics.Body), "\n"+line+"\n"), err
}

// sendEach adds the text to each of some requests, sends them, and returns their ids.
func (s *server) sendEach(n int, request func(i int) testbed.Object) (ids []string, err error) {
	for i := 0; i < n && err == nil; i++ {
		var receipt struct{ ID string }
		r := request(i)
		r["title"], r["body"], r["topic"] = title, body, "order"
		if err = s.sender.Call("POST /v1/notifications", r, &receipt, "Idempotency-Key", randomKey()); err == nil {
			ids = append(ids, receipt.ID)
		}
	}
	return ids, err
}

func (s *server) awaitSucceeded(ids []string) error { return s.awaitStatus(ids, "succeeded") }

func (s *server) awaitStatus(ids []string, status string) error {
	return await(func() (bool, error) {
		for ; len(ids) > 0; ids = ids[1:] {
			var n struct{ Status string }
			if err := s.sender.Call("GET /v1/notifications/"+ids[0], nil, &n); err != nil || n.Status == "processing" {
				return false, err
			}
			if n.Status != status {
				return false, fmt.Errorf("notification %s is %s", ids[0], n.Status)
			}
		}
		return true, nil
	})
}

func await(done func() (bool, error)) error {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return errors.New("gave up waiting")
}

func bearer(c testbed.Client) string { return "Authorization: Bearer " + c.Credential + "\r\n" }

// randomKey looks like a UUID, which is the hardest kind of key for an index.
func randomKey() string {
	hex := strconv.FormatUint(rand.Uint64()|1<<63, 16) + strconv.FormatUint(rand.Uint64()|1<<63, 16)
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}

func randomRecipient() string { return strconv.Itoa(1 + rand.N(recipients)) }

// notification returns a send's JSON members, without the braces.
func notification(recipient string) string {
	return `"to":{"recipients":["` + recipient + `"]},` + text
}

// batchOf returns a batch of n sends, each with a key.
func batchOf(n int, recipient func(i int) string) []byte {
	batch := []byte(`{"items":[`)
	for i := range n {
		batch = append(batch, `{"idempotency_key":"`+randomKey()+`",`+notification(recipient(i))+`},`...)
	}
	return append(batch[:len(batch)-1], "]}"...)
}

// putRecipients fills the directory, with a tenth of its people in stations.
func (s *server) putRecipients() error { return s.putProfiles(func(int, testbed.Object) {}) }

func (s *server) putProfiles(adjust func(id int, profile testbed.Object)) error {
	for first := 1; first <= recipients; first += 1000 {
		items := make([]testbed.Object, 1000)
		for i := range items {
			if items[i] = (testbed.Object{"id": first + i}); i%10 == 0 {
				items[i]["station"], items[i]["role"] = (first+i)/100, "main"
			}
			adjust(first+i, items[i])
		}
		if err := s.admin.Call("POST /v1/recipients/batch", testbed.Object{"items": items}, nil); err != nil {
			return err
		}
	}
	return nil
}

// fill gives each of some inboxes, numbered from 1, items with content of their own.
func (s *server) fill(inboxes, items int) error {
	for sent := 0; sent < inboxes*items; sent += 1000 {
		batch := batchOf(1000, func(i int) string { return strconv.Itoa(1 + (sent+i)%inboxes) })
		if err := s.sender.Call("POST /v1/notifications/batch", string(batch), nil); err != nil {
			return err
		}
	}
	return nil
}

// peakMemory is the most that the server has had resident, in MB. It needs Linux.
func (s *server) peakMemory() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.node.PID()))
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		return 0, errors.Join(errors.New("the server's memory cannot be read on this system"), err)
	}
	kB, err := strconv.Atoi(string(found[1]))
	return kB * 1024 / 1e6, err
}

// verify checks that the database holds exactly the tasks and items that were acknowledged.
func (s *server) verify(tasks, items int) error {
	return s.verifyRows(map[string]int{
		"notification_task": tasks, "inbox_content": tasks, "inbox_item": items, "notification_target WHERE status = 'succeeded'": items,
	})
}

// verifyRows kills the server, so that only what it had committed counts, and counts rows.
func (s *server) verifyRows(wanted map[string]int) error {
	s.node.Kill()
	db, err := testbed.OpenDatabase(s.databaseURL, filepath.Join(s.node.Dir, "data"))
	if err != nil {
		return err
	}
	defer db.Close()
	for from, want := range wanted {
		var got int
		if err := db.QueryRowContext(context.Background(), "SELECT COUNT(*) FROM "+from).Scan(&got); err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("%s has %d rows, but %d were acknowledged", from, got, want)
		}
	}
	return nil
}
