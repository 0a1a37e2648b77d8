package main

import (
	"fmt"
	"strings"
	"time"
)

// goal is what a figure should reach. Zero fields set no bound.
type goal struct {
	figure
	// ratio, to the peer's rate, replaces rate when the peer has been measured.
	ratio float64
}

func (f figure) String() string {
	var parts []string
	if f.rate > 0 {
		parts = append(parts, fmt.Sprintf("%.0f/s", f.rate))
	}
	milliseconds := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	if f.p50 > 0 {
		parts = append(parts, fmt.Sprintf("p50 %.2f ms", milliseconds(f.p50)))
	}
	if f.p99 > 0 {
		parts = append(parts, fmt.Sprintf("p99 %.1f ms", milliseconds(f.p99)))
	}
	if f.memory > 0 {
		parts = append(parts, fmt.Sprintf("%d MB", f.memory))
	}
	return strings.Join(parts, ", ")
}

func (g goal) judge(f figure, peer figure) string {
	if g == (goal{}) {
		return "no goal"
	}
	beside := ""
	if peer.rate > 0 {
		g.rate = g.ratio * peer.rate
		beside = fmt.Sprintf("%.2f× gotify; ", f.rate/peer.rate)
	} else if peer.p50 > 0 {
		beside = fmt.Sprintf("%.2f× gotify; ", float64(peer.p50)/float64(f.p50))
	}
	verdict := "met"
	if f.rate < g.rate || (g.p50 > 0 && f.p50 > g.p50) || (g.p99 > 0 && f.p99 > g.p99) || (g.memory > 0 && f.memory > g.memory) {
		verdict = "SHORT"
	}
	return fmt.Sprintf("%-5s (%sgoal %s)", verdict, beside, g.figure)
}
