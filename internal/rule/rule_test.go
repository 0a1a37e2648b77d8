package rule_test

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// deployment writes rules on one node and, in a cluster, asks another.
type deployment struct {
	t             *testing.T
	store         testbed.Store
	db            *store.DB
	people        *directory.Directory
	writer, asked *rule.Rules
}

func eachDeployment(t *testing.T, test func(*testing.T, *deployment)) {
	t.Helper()
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		t.Helper()
		zone, err := input.Zone("", "Asia/Shanghai")
		require.NoError(t, err)
		d := &deployment{t: t, store: s, db: s.Open(t, nil)}
		d.people = directory.New(d.db, cache.NewLocal(d.db), "CN")
		d.writer = rule.New(d.db, d.people, zone)
		if d.asked = d.writer; !d.db.Embedded() {
			d.asked = rule.New(d.db, d.people, zone)
		}
		test(t, d)
	})
}

func (d *deployment) prefer(recipient string, hours *rule.QuietHours, muted ...rule.Mute) {
	_, err := d.writer.PutPreferences(d.t.Context(), nil, recipient, rule.Preferences{Muted: muted, QuietHours: hours})
	require.NoError(d.t, err)
}

func (d *deployment) settle(s rule.Settings) {
	_, err := d.writer.PutSettings(d.t.Context(), nil, s)
	require.NoError(d.t, err)
}

func entry(c channel.Name, address input.ID) []*rule.Suppression {
	return []*rule.Suppression{{Destination: rule.Destination{Channel: c, Address: address}}}
}

func (d *deployment) all(faults []error, err error) {
	require.NoError(d.t, fault.First(append(faults, err)...))
}

func (d *deployment) load(recipients, addresses []string) (book *rule.Book, w *rule.Wishes) {
	require.NoError(d.t, d.db.Read(d.t.Context(), func(s *store.Session) (err error) {
		if book, err = d.asked.Read(s); err == nil {
			w, err = book.Load(s, recipients, addresses)
		}
		return err
	}))
	return book, w
}

func (d *deployment) assume() (book *rule.Book, err error) {
	err = d.db.Write(d.t.Context(), func(tx *store.Tx) error {
		book, err = d.asked.Assume(tx)
		return err
	})
	return book, err
}

func TestNoTransactionCommitsByAnOutdatedBook(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		first, err := d.assume()
		require.NoError(t, err)
		again, _ := d.load(nil, nil)
		assert.Same(t, first, again)

		d.prefer("1", nil, rule.Mute{})
		if !d.db.Embedded() {
			_, err = d.assume()
			require.ErrorIs(t, err, store.ErrAssumption)
			d.load(nil, nil)
		}
		second, err := d.assume()
		require.NoError(t, err)
		assert.True(t, second.MutesInbox(""))
		assert.False(t, first.MutesInbox(""))

		d.prefer("2", nil, rule.Mute{Channel: channel.SMS})
		third, err := d.assume()
		require.NoError(t, err)
		assert.Same(t, second, third, "a kind of preference that is already in use changed the book")
	})
}

func TestAnEmbeddedChangeShowsInTheVeryNextTransaction(t *testing.T) {
	db := testbed.Embedded(t).Open(t, nil)
	rules := rule.New(db, nil, time.UTC)
	changed := make(chan struct{})
	var group sync.WaitGroup
	untilChanged := func(f func() error) {
		group.Go(func() {
			for {
				select {
				case <-changed:
					return
				default:
					assert.NoError(t, f())
				}
			}
		})
	}
	// A reader outside the writer's turn must not make an old book pass for current.
	untilChanged(func() error { _, err := rules.Settings(t.Context()); return err })
	untilChanged(func() error {
		return db.Write(t.Context(), func(tx *store.Tx) error {
			book, err := rules.Assume(tx)
			if err != nil {
				return err
			}
			var changes time.Duration
			_, err = tx.Get("SELECT COUNT(*) FROM audit", nil, &changes)
			assert.Equal(t, changes*time.Second, book.RepeatWindow(channel.SMS, ""))
			return err
		})
	})
	for i := range input.Duration(100) {
		_, err := rules.PutSettings(t.Context(), nil, rule.Settings{RepeatWindow: (i + 1) * input.Duration(time.Second)})
		assert.NoError(t, err) //nolint:testifylint // The loops have to be ended first.
	}
	close(changed)
	group.Wait()
}

func TestNothingIsReadThatNobodyUses(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		d.load(nil, nil)
		tables := []string{"preference", "suppression", "recipient"}
		if d.db.Embedded() {
			tables = append(tables, "rule_book")
		}
		for _, table := range tables {
			_, err := d.store.SQL(t).ExecContext(t.Context(), "DROP TABLE "+table)
			require.NoError(t, err)
		}
		_, w := d.load([]string{"1"}, []string{"+8613800138000"})
		assert.False(t, w.Muted("1", channel.SMS, "") || w.Suppressed(channel.SMS, "+8613800138000"))
		assert.Equal(t, store.Time(5), w.QuietUntil("1", 5))
	})
}

func TestParallelChangesAreAllKept(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		var group sync.WaitGroup
		for i, c := range channel.Names() {
			node := []*rule.Rules{d.writer, d.asked}[i%2]
			group.Go(func() {
				_, err := node.PutPreferences(t.Context(), nil, strconv.Itoa(i), rule.Preferences{Muted: []rule.Mute{{Channel: c}}})
				assert.NoError(t, err)
			})
			group.Go(func() {
				_, err := node.PutTopic(t.Context(), nil, string(c), rule.Topic{})
				assert.NoError(t, err)
			})
		}
		group.Wait()
		book, _ := d.load(nil, nil)
		for _, c := range channel.Names() {
			assert.True(t, book.Concerns(c, "") || c == channel.Inbox && book.MutesInbox(""), c)
			_, err := d.asked.Topic(t.Context(), string(c))
			assert.NoError(t, err, c)
		}
	})
}

func TestMutes(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		d.prefer("all", nil, rule.Mute{})
		d.prefer("some", nil, rule.Mute{Channel: channel.SMS, Topic: "promo"}, rule.Mute{Channel: channel.Webhook}, rule.Mute{Channel: channel.SMS, Topic: "security"})
		d.prefer("topic", nil, rule.Mute{Topic: "promo"})
		_, err := d.writer.PutTopic(t.Context(), nil, "security", rule.Topic{TopicLabel: rule.TopicLabel{Mandatory: true}})
		require.NoError(t, err)

		crowd := testbed.IDs("r", 5000)
		_, w := d.load(append(crowd, "all", "", "some", "all", "topic", "ALL"), nil)
		for _, c := range []struct {
			recipient string
			channel   channel.Name
			topic     string
			muted     bool
		}{
			{"all", channel.Inbox, "", true},
			{"all", channel.Email, "order", true},
			{"all", channel.MQ, "order", false},
			{"all", channel.SMS, "security", false},
			{"some", channel.SMS, "promo", true},
			{"some", channel.SMS, "", false},
			{"some", channel.Email, "promo", false},
			{"some", channel.Webhook, "order", true},
			{"some", channel.SMS, "security", false},
			{"topic", channel.JPush, "promo", true},
			{"topic", channel.JPush, "Promo", false},
			{"ALL", channel.SMS, "", false},
			{"", channel.SMS, "", false},
		} {
			assert.Equal(t, c.muted, w.Muted(c.recipient, c.channel, c.topic), c)
		}

		assume := func(recipients ...string) error {
			return d.db.Write(t.Context(), func(tx *store.Tx) error { return rule.AssumeInboxUnmuted(tx, recipients) })
		}
		require.NoError(t, assume())
		require.NoError(t, assume(append(crowd, "some")...))
		require.ErrorIs(t, assume(append(crowd, "topic")...), store.ErrAssumption)
		d.prefer("topic", nil, rule.Mute{Channel: channel.SMS})
		d.prefer("all", nil)
		require.NoError(t, assume("topic", "all"))
	})
}

func TestWhoseHoursAndWhichZone(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		tokyo := directory.Profile{Timezone: "Asia/Tokyo"}
		d.all(d.people.PutRecipients(t.Context(), nil, []*directory.Recipient{
			{ID: "default abroad", Profile: tokyo}, {ID: "own abroad", Profile: tokyo}, {ID: "own zone", Profile: tokyo}, {ID: "default"},
		}))
		d.prefer("own", &rule.QuietHours{From: "22:00", To: "07:00"})
		d.prefer("own abroad", &rule.QuietHours{From: "22:00", To: "07:00"})
		d.prefer("own zone", &rule.QuietHours{From: "15:00", To: "17:00", Timezone: "UTC"})
		d.prefer("owl", &rule.QuietHours{From: "03:00", To: "11:00"})
		d.prefer("default", nil, rule.Mute{Channel: channel.Email})
		at := store.At(time.Date(2027, 1, 5, 15, 0, 0, 0, time.UTC))
		expect := func(bare, abroad time.Duration) {
			t.Helper()
			want := map[string]time.Duration{"own": 8, "own abroad": 7, "own zone": 2, "owl": 0, "default": bare, "": bare, "default abroad": abroad}
			for recipient, hours := range want {
				_, w := d.load([]string{recipient}, nil)
				assert.Equal(t, hours*time.Hour, w.QuietUntil(recipient, at).Sub(at), recipient)
			}
		}
		expect(0, 0)
		d.settle(rule.Settings{QuietHours: &rule.QuietHours{From: "22:00", To: "08:00"}})
		expect(9, 8)
		d.settle(rule.Settings{QuietHours: &rule.QuietHours{From: "22:00", To: "08:00", Timezone: "Asia/Bangkok"}})
		expect(10, 10)
	})
}

func TestSuppressedInAnySpelling(t *testing.T) {
	eachDeployment(t, func(t *testing.T, d *deployment) {
		for c, address := range map[channel.Name]input.ID{channel.SMS: "138 0013 8000", channel.Email: "Zhang@Example.com", channel.IM: "Li"} {
			d.all(d.writer.Suppress(t.Context(), nil, entry(c, address)))
		}
		on := map[string]channel.Name{
			"+8613800138000": channel.SMS, "13800138000": channel.SMS, "0086 138-0013-8000": channel.SMS,
			"zhang@example.com": channel.Email, "ZHANG@example.COM": channel.Email, "Li": channel.IM,
			"+8613800138001": "", "li": "", "Li ": "", "": "", "tel:1;phone-context=": "", ";phone-context=+86tel:": "",
		}
		addresses := testbed.IDs("a", 5000)
		for address := range on {
			addresses = append(addresses, address, address)
		}
		_, w := d.load(nil, addresses)
		for address, suppressed := range on {
			for _, c := range channel.Names() {
				assert.Equal(t, c == suppressed, w.Suppressed(c, address), "%q on %s", address, c)
			}
		}
		d.all(d.writer.Unsuppress(t.Context(), nil, entry(channel.SMS, "+8613800138000")))
		_, w = d.load(nil, []string{"13800138000"})
		assert.False(t, w.Suppressed(channel.SMS, "13800138000"))
	})
}
