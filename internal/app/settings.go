package app

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/api"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/secret"
)

// Settings is everything that an operator can set. docs/settings.md describes each.
type Settings struct {
	Listen      string
	Data        string
	DatabaseURL string
	RedisURL    string
	Providers   string // a file

	Secret      string
	InboxSecret string
	AdminKey    string

	Lease           time.Duration
	PhoneRegion     string
	Timezone        string
	StreamHeartbeat time.Duration
	MaxStreams      int
	AllowedOrigins  string // comma-separated
	Keep            retention.Policy

	Version string
	// Demo is published to anybody. Only notifyhub demo sets it.
	Demo *api.Demo
	// Guard, if set, stands before every route.
	Guard func(http.Handler) http.Handler
	Log   *slog.Logger
	// Clock is time.Now unless a test or the demo replaces it.
	Clock func() time.Time
}

// Defaults returns the settings of an embedded server on loopback.
func Defaults() Settings {
	return Settings{
		Listen: "127.0.0.1:8080", Data: "./data",
		Lease: 30 * time.Second, PhoneRegion: "CN", Timezone: "Asia/Shanghai", StreamHeartbeat: 15 * time.Second, MaxStreams: 20_000,
		Keep:    retention.Policy{Notifications: 90 * retention.Day},
		Version: "dev", Log: slog.Default(), Clock: time.Now,
	}
}

// Wrong blames a setting, given without its NOTIFYHUB_ prefix, for err if there is one.
func Wrong(setting string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("NOTIFYHUB_%s: %w", setting, err)
}

func (s Settings) check() error {
	var errs []error
	refuse := func(bad bool, setting, why string) {
		if bad {
			errs = append(errs, Wrong(setting, errors.New(why)))
		}
	}
	short := func(value string) bool { return value != "" && len(value) < secret.MinLength }
	const tooShort = "must have at least 32 characters; make one with: openssl rand -hex 32"
	cluster := s.DatabaseURL != ""

	refuse(s.Listen == "", "LISTEN", "must be an address such as 127.0.0.1:8080")
	refuse(!cluster && s.Data == "", "DATA", "must name a folder")
	refuse(cluster && s.RedisURL == "", "REDIS_URL", "is required with NOTIFYHUB_DATABASE_URL")
	refuse(!cluster && s.RedisURL != "", "REDIS_URL", "is for a cluster; set NOTIFYHUB_DATABASE_URL too, or neither")
	refuse(cluster && s.Secret == "", "SECRET", "is required with NOTIFYHUB_DATABASE_URL, and must be the same on every node")
	refuse(short(s.Secret), "SECRET", tooShort)
	refuse(short(s.InboxSecret), "INBOX_SECRET", tooShort)
	refuse(short(s.AdminKey), "ADMIN_KEY", tooShort)
	refuse(strings.ContainsFunc(s.AdminKey, unicode.IsSpace), "ADMIN_KEY", "must not contain blanks or line breaks")
	refuse(s.Lease < time.Second || s.Lease > time.Hour, "LEASE", "must be from 1s to 1h")
	refuse(s.StreamHeartbeat < 10*time.Millisecond, "STREAM_HEARTBEAT", "must be at least 10ms")
	refuse(s.MaxStreams < 1, "MAX_STREAMS", "must be at least 1")
	errs = append(errs,
		Wrong("KEEP_NOTIFICATIONS", s.Keep.Notifications.Check(retention.Month)), Wrong("KEEP_FAILURES", s.Keep.Failures.Check(retention.Month)),
		Wrong("KEEP_INBOX", s.Keep.Inbox.Check(retention.Day)), Wrong("KEEP_AUDIT", s.Keep.Audit.Check(retention.Day)),
	)
	_, badOrigin := api.ParseOrigins(s.AllowedOrigins)
	errs = append(errs, Wrong("ALLOWED_ORIGINS", badOrigin))
	_, unknownZone := input.Zone("", s.Timezone)
	return errors.Join(append(errs, Wrong("TIMEZONE", unknownZone), Wrong("PHONE_REGION", directory.CheckRegion(s.PhoneRegion)))...)
}
