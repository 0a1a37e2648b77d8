package testbed

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

// The account that a RabbitMQ starts with.
const (
	RabbitMQUser     = "notifyhub"
	RabbitMQPassword = "hush-rabbit-password"
)

// RabbitMQ is a broker without plugins. Durable queues outlast a restart.
type RabbitMQ struct {
	Process
	Addr string
}

func rabbitMQProgram() (string, error) {
	found, err := program("rabbitmq-server")
	if err != nil {
		return "", err
	}
	// What a system's package puts on PATH is a wrapper that changes user.
	if unwrapped, err := exec.LookPath(filepath.Join(filepath.Dir(found), "../lib/rabbitmq/bin/rabbitmq-server")); err == nil {
		return unwrapped, nil
	}
	return found, nil
}

// MissingRabbitMQ says that the broker is not installed, or returns nil.
func MissingRabbitMQ() error {
	_, err := rabbitMQProgram()
	return err
}

// StartRabbitMQ starts the broker on PATH. Options are Erlang terms, such as
// "{max_message_size, 4096}".
func StartRabbitMQ(options ...string) (*RabbitMQ, error) {
	server, noProgram := rabbitMQProgram()
	port, noPort := freePort()
	if err := cmp.Or(noProgram, noPort); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "notifyhub-rabbitmq-")
	if err != nil {
		return nil, err
	}
	node, config := "notifyhub"+port+"@localhost", filepath.Join(dir, "rabbitmq.config")
	r := &RabbitMQ{Addr: "127.0.0.1:" + port, Process: Process{Path: server, Dir: dir, Args: []string{"-noinput", "-sname", node}, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8",
		// The node is named before RabbitMQ boots, listens for no other node, and is told
		// a port in place of asking epmd. It still tries to register; no epmd can be on port 0.
		"RABBITMQ_NODENAME=" + node, "ERL_FLAGS=-start_epmd false -dist_listen false -erl_epmd_port " + port, "ERL_EPMD_PORT=0",
		// The script then becomes the broker, and leaves no child for a kill to miss.
		"RABBITMQ_ALLOW_INPUT=1",
		"RABBITMQ_SERVER_ERL_ARGS=+S 2 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_CONFIG_FILE=" + config, "RABBITMQ_MNESIA_BASE=" + dir, "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_LOGS=-",
		// Files that do not exist, in place of the machine's own.
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "env"), "RABBITMQ_CONFIG_FILES=" + filepath.Join(dir, "conf.d"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + filepath.Join(dir, "advanced.config"), "RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
	}}}
	r.Ready = func() error {
		conn, err := amqp.Dial(r.URL())
		if err != nil {
			return err
		}
		return conn.Close()
	}
	account := fmt.Sprintf(`{default_user, <<%q>>}, {default_pass, <<%q>>}`, RabbitMQUser, RabbitMQPassword)
	terms := append([]string{`{tcp_listeners, [{"127.0.0.1", ` + port + `}]}`, `{log, [{console, [{level, warning}]}]}`, account}, options...)
	if err = os.WriteFile(config, []byte("[{rabbit, ["+strings.Join(terms, ", ")+"]}].\n"), 0o600); err == nil {
		err = r.Start()
	}
	if err != nil {
		r.Remove()
		return nil, err
	}
	return r, nil
}

// URL is the broker's address as a setting.
func (r *RabbitMQ) URL() string {
	return "amqp://" + RabbitMQUser + ":" + RabbitMQPassword + "@" + r.Addr + "/"
}
