package directory

import (
	"cmp"
	"fmt"
	"net/mail"
	"strings"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxName       = 200
	maxEmail      = 254
	maxAttributes = 16 << 10
	maxAddresses  = 100
)

// Role is what a recipient is to its station.
type Role string

// The roles. Main and member are a station's accounts.
const (
	RoleMain     Role = "main"
	RoleMember   Role = "member"
	RoleCustomer Role = "customer"
)

// Roles lists every role.
func Roles() []Role { return []Role{RoleMain, RoleMember, RoleCustomer} }

// Address is how one provider knows a recipient.
type Address struct {
	Provider string   `json:"provider"`
	Value    input.ID `json:"value"`
}

// Profile is what a caller says about a recipient.
type Profile struct {
	Name       string       `json:"name,omitzero" maxLength:"200"`
	Station    input.ID     `json:"station,omitzero" doc:"Created if it is new"`
	Role       Role         `json:"role,omitzero" doc:"customer by default"`
	Active     *bool        `json:"active,omitzero" doc:"true by default. An inactive recipient gets nothing and cannot open the inbox"`
	Phone      input.ID     `json:"phone,omitzero" doc:"Returned in E.164"`
	Email      string       `json:"email,omitzero"`
	Locale     string       `json:"locale,omitzero" example:"zh-CN"`
	Timezone   string       `json:"timezone,omitzero" example:"Asia/Shanghai"`
	Attributes input.Object `json:"attributes,omitzero"`
	Addresses  []Address    `json:"addresses,omitempty" maxItems:"100"`
}

// normalize checks the profile, fills in defaults and spells each value one way.
func (p *Profile) normalize(region string) error {
	p.Role = cmp.Or(p.Role, RoleCustomer)
	p.Active = cmp.Or(p.Active, new(true))
	return fault.First(
		input.Chars("name", p.Name, maxName),
		input.Key("station", p.Station),
		input.OneOf("role", p.Role, Roles()...),
		p.normalizePhone(region),
		p.normalizeEmail(),
		p.normalizeLocale(),
		checkTimezone(p.Timezone),
		p.Attributes.Check("attributes", maxAttributes),
		checkAddresses(p.Addresses),
	)
}

func (p *Profile) normalizePhone(region string) (err error) {
	if p.Phone = input.ID(strings.TrimSpace(string(p.Phone))); p.Phone != "" {
		p.Phone, err = phone("phone", p.Phone, region)
	}
	return err
}

// Phone returns a number in E.164, or a fault about field.
func (d *Directory) Phone(field string, text input.ID) (input.ID, error) {
	return phone(field, text, d.region)
}

func phone(field string, text input.ID, region string) (input.ID, error) {
	// The parser would read letters as keypad digits, which makes somebody
	// else's number of "1.38E+10". Only the length is judged beyond that: the
	// list of prefixes in use is always behind the carriers.
	number, err := phonenumbers.Parse(string(text), region)
	if err != nil || strings.ContainsFunc(string(text), isLetter) || number.GetExtension() != "" ||
		phonenumbers.IsPossibleNumberWithReason(number) != phonenumbers.IS_POSSIBLE {
		return "", fault.Field(field, "invalid_value", "is not a phone number; give all its digits, with +country code unless it is in %s", region)
	}
	return input.ID(phonenumbers.Format(number, phonenumbers.E164)), nil
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func (p *Profile) normalizeEmail() (err error) {
	if p.Email = strings.TrimSpace(p.Email); p.Email != "" {
		p.Email, err = Email("email", p.Email)
	}
	return err
}

// Email returns an address without blanks around it, or a fault about field.
func Email[S ~string](field string, text S) (S, error) {
	bare := strings.TrimSpace(string(text))
	if address, err := mail.ParseAddress(bare); err != nil || address.Address != bare {
		return "", fault.Field(field, "invalid_value", "must be one bare address, such as name@example.com")
	}
	return S(bare), input.Text(field, bare, maxEmail)
}

func (p *Profile) normalizeLocale() error {
	if err := input.Key("locale", p.Locale); err != nil || p.Locale == "" {
		return err
	}
	tag, err := language.Raw.Parse(p.Locale)
	if err != nil {
		return fault.Field("locale", "invalid_value", "must be a language tag, such as zh-CN or en")
	}
	p.Locale = tag.String()
	return nil
}

func checkTimezone(name string) (err error) {
	if name != "" {
		_, err = input.Zone("timezone", name)
	}
	return err
}

func checkAddresses(addresses []Address) error {
	if err := input.Count("addresses", len(addresses), maxAddresses); err != nil {
		return err
	}
	for i, address := range addresses {
		field := fmt.Sprintf("addresses[%d]", i)
		if err := fault.First(input.RequiredKey(field+".provider", address.Provider), input.RequiredKey(field+".value", address.Value)); err != nil {
			return err
		}
	}
	return nil
}

// CheckRegion refuses a country code that has no phone numbers.
func CheckRegion(region string) error {
	if phonenumbers.GetCountryCodeForRegion(region) == 0 {
		return fmt.Errorf("%q is not a country code such as CN", region)
	}
	return nil
}
