package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/pflag"

	"github.com/notifyhub/notifyhub/internal/app"
)

const variablePrefix = "NOTIFYHUB_"

// options are the settings of serve. A flag wins over its variable.
type options struct {
	app.Settings
	logLevel      string
	logFormat     string
	profileListen string
}

func (o *options) declare(flags *pflag.FlagSet) {
	o.Settings = app.Defaults()
	o.Version = version()
	flags.SortFlags = false
	flags.StringVar(&o.Listen, "listen", o.Listen, "address to serve on")
	flags.StringVar(&o.Data, "data", o.Data, "folder of the embedded database")
	flags.StringVar(&o.DatabaseURL, "database-url", "", "mysql://user:password@host:3306/database, to run as a cluster")
	flags.StringVar(&o.RedisURL, "redis-url", "", "redis://host:6379/0; a cluster needs it")
	flags.StringVar(&o.Providers, "providers", "", "JSON file of providers to create or replace at start")
	flags.DurationVar(&o.Lease, "lease", o.Lease, "how long a silent node keeps its work")
	flags.StringVar(&o.PhoneRegion, "phone-region", o.PhoneRegion, "country of phone numbers that name none")
	flags.StringVar(&o.Timezone, "timezone", o.Timezone, "zone of schedules and quiet hours that name none")
	flags.DurationVar(&o.StreamHeartbeat, "stream-heartbeat", o.StreamHeartbeat, "time between the comments that keep a stream open")
	flags.IntVar(&o.MaxStreams, "max-streams", o.MaxStreams, "most open streams on this node")
	flags.StringVar(&o.AllowedOrigins, "allowed-origins", "", "comma-separated origins whose pages may show the inbox, such as https://shop.example.com")
	flags.Var(&o.Keep.Notifications, "keep-notifications", "how long a finished notification is kept; 0 is for ever")
	flags.Var(&o.Keep.Failures, "keep-failures", "how long an open failure keeps its notification; 0 is for ever")
	flags.Var(&o.Keep.Inbox, "keep-inbox", "how long an inbox item is kept; 0 is for ever")
	flags.Var(&o.Keep.Audit, "keep-audit", "how long an audit entry is kept; 0 is for ever")
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&o.profileListen, "profile-listen", "", "address for Go's profiler, which has no authentication")
}

// read fills in what no flag has set from the environment, and makes the log.
func (o *options) read(flags *pflag.FlagSet, environment []string, logTo io.Writer) error {
	secrets := map[string]*string{"SECRET": &o.Secret, "INBOX_SECRET": &o.InboxSecret, "ADMIN_KEY": &o.AdminKey}
	var unknown []string
	var errs []error
	for _, variable := range environment {
		full, value, _ := strings.Cut(variable, "=")
		name, ours := strings.CutPrefix(full, variablePrefix)
		if !ours || value == "" {
			continue
		}
		switch flag := flags.Lookup(strings.ToLower(strings.ReplaceAll(name, "_", "-"))); {
		case secrets[name] != nil:
			*secrets[name] = value
		case flag == nil:
			unknown = append(unknown, full)
		case !flag.Changed && flag.Value.Set(value) != nil:
			errs = append(errs, app.Wrong(name, fmt.Errorf("%q is not a value such as %s", value, example(flag))))
		}
	}
	if err := errors.Join(append(errs, o.makeLog(logTo))...); err != nil {
		return err
	}
	// Not an error: Kubernetes and scripts set variables with this prefix too.
	for _, name := range unknown {
		o.Log.Warn("ignoring a variable that is not a setting", "name", name)
	}
	return nil
}

// example is a flag's default, unless that is a period of nothing.
func example(flag *pflag.Flag) string {
	if flag.DefValue == "0d" {
		return "365d"
	}
	return flag.DefValue
}

func (o *options) makeLog(to io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(o.logLevel)) != nil {
		return app.Wrong("LOG_LEVEL", errors.New("must be debug, info, warn or error"))
	}
	switch handling := (&slog.HandlerOptions{Level: level}); o.logFormat {
	case "text":
		o.Log = slog.New(slog.NewTextHandler(to, handling))
	case "json":
		o.Log = slog.New(slog.NewJSONHandler(to, handling))
	default:
		return app.Wrong("LOG_FORMAT", errors.New("must be text or json"))
	}
	return nil
}
