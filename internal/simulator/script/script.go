// Package script holds the controls that the simulators of SMS and IM providers share.
package script

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// China is the zone of the providers' days and times.
var China = time.FixedZone("CST", 8*3600)

// Script makes a simulator answer with chosen error codes. Its zero value is ready.
type Script struct {
	mu                  sync.Mutex
	calls, left         int
	sendCode, queryCode string
	clock               func() time.Time
}

// SetClock replaces the clock by which receipts are dated.
func (s *Script) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = now
}

// Now is the time for a receipt.
func (s *Script) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clock == nil {
		return time.Now()
	}
	return s.clock()
}

// FailNext answers the next n sends with an error code, and takes none of them.
func (s *Script) FailNext(n int, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left, s.sendCode = n, code
}

// FailQueries answers every query, and so every probe, with an error code, until that is "".
func (s *Script) FailQueries(code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queryCode = code
}

// Calls is how many sends have come with good credentials, taken or not.
func (s *Script) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// NextSend counts a send, and returns the code that it is to fail with, or "".
func (s *Script) NextSend() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if s.left <= 0 {
		return ""
	}
	s.left--
	return s.sendCode
}

// NextQuery returns the code that a query is to fail with, or "".
func (s *Script) NextQuery() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queryCode
}

// Answer writes a JSON answer.
func Answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // the caller may have left
}

// PostReceipt posts a list of one receipt. It fails unless the answer is status
// 200 and a JSON object whose member of the given name is the number 0.
func PostReceipt(ctx context.Context, url string, receipt map[string]any, member string) error {
	body, err := json.Marshal([]any{receipt})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer map[string]any
	if json.UnmarshalRead(response.Body, &answer) != nil || response.StatusCode != http.StatusOK || answer[member] != 0.0 {
		return fmt.Errorf("the receipt was answered %d %v", response.StatusCode, answer)
	}
	return nil
}
