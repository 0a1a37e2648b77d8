package smtp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/mail"
	"net/netip"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

type settings struct {
	Host     string         `json:"host" required:"true" destination:"true"`
	Port     int            `json:"port,omitzero" destination:"true"`
	Username input.ID       `json:"username,omitempty"`
	Password channel.Secret `json:"password,omitempty"`
	From     string         `json:"from" required:"true"`
	TLS      security       `json:"tls,omitempty" destination:"true" enum:"starttls,implicit,none"`
	CA       string         `json:"ca,omitempty" destination:"true"`
}

// security is the kind of TLS. The empty one is the usual kind for the port.
type security string

const (
	startTLS    security = "starttls"
	implicitTLS security = "implicit"
	noTLS       security = "none"
)

var usualPort = map[security]int{startTLS: 587, implicitTLS: 465, noTLS: 25}

// UnmarshalJSONFrom takes true and false too.
func (s *security) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case 't':
		*s = ""
	case 'f':
		*s = noTLS
	default:
		return json.UnmarshalDecode(dec, (*string)(s))
	}
	return dec.SkipValue()
}

// relay is the server, as checked settings describe it.
type relay struct {
	address            string
	username, password string
	from               *mail.Address
	security           security
	tls                *tls.Config
}

func (s settings) relay() (*relay, error) {
	from, badFrom := namedMailbox("from", s.From)
	if err := fault.First(checkHost(s.Host), input.Required("from", s.From), badFrom, input.OneOf("tls", s.TLS, startTLS, implicitTLS, noTLS), s.checkLogin()); err != nil {
		return nil, err
	}
	if s.TLS == "" && s.Port == usualPort[implicitTLS] {
		s.TLS = implicitTLS
	}
	r := &relay{username: string(s.Username), password: string(s.Password), from: from, security: cmp.Or(s.TLS, startTLS)}
	port := cmp.Or(s.Port, usualPort[r.security])
	r.address, r.tls = net.JoinHostPort(s.Host, strconv.Itoa(port)), &tls.Config{ServerName: s.Host}
	if s.CA != "" {
		if r.tls.RootCAs = x509.NewCertPool(); !r.tls.RootCAs.AppendCertsFromPEM([]byte(s.CA)) {
			return nil, fault.Field("ca", "invalid_value", "must be one or more certificates in PEM")
		}
	}
	return r, input.Range("port", port, 1, 65535)
}

func checkHost(host string) error {
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/@[ ") {
		return fault.Field("host", "invalid_value", "must be a host name or an IP address, without a scheme or a port")
	}
	return input.RequiredKey("host", host)
}

func (s settings) checkLogin() error {
	if s.Username == "" && s.Password == "" {
		return nil
	}
	return fault.First(input.RequiredKey("username", s.Username), input.Required("password", s.Password))
}
