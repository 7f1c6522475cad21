package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"sluice/internal/base/hosts"
	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/plan"
)

// answerTimeout is how long brokers have to answer a question before they count as down.
const answerTimeout = 10 * time.Second

// cluster is a client of the brokers that a table's options name.
type cluster struct {
	*kgo.Client
	admin   *kadm.Client
	options spec.Options
	// properties are the options under "properties.".
	properties spec.Options
	access     connector.Access
	env        connector.Env
	// topicIDs are as listPartitions last found them.
	topicIDs map[string]string
	// refused is the last refusal to dial a broker. The client only retries after one, until its time is up.
	refused *atomic.Pointer[error]
	// admitted says that the brokers have let in this client or an earlier one, so that its options are right.
	admitted bool
}

// connect gives a client whose brokers have answered, and have let it in.
func connect(ctx context.Context, options spec.Options, env connector.Env, more ...kgo.Opt) (*cluster, error) {
	access, err := env.Access(ctx, options)
	if err != nil {
		return nil, err
	}
	c := &cluster{
		options:    options,
		properties: kafkaspec.ClientProperties(access.Options),
		env:        env,
		topicIDs:   map[string]string{},
		access:     access,
		admitted:   env.Proven,
		refused:    new(atomic.Pointer[error]),
	}
	var servers []string
	for server := range strings.SplitSeq(kafkaspec.Servers.Get(options), ",") {
		servers = append(servers, strings.TrimSpace(server[strings.LastIndex(server, "/")+1:])) // Java allows a scheme before it.
	}
	opts := []kgo.Opt{
		kgo.SeedBrokers(servers...), kgo.ClientID(cmp.Or(c.properties["client.id"], "sluice")), kgo.MetadataMinAge(time.Second),
	}
	protocol := kafkaspec.Protocol.Get(c.properties)
	var secure *tls.Config
	if strings.HasSuffix(protocol, "SSL") {
		secure, err = tlsConfig(c.properties, env.Files)
		if err != nil {
			return nil, err
		}
	}
	opts = append(opts, kgo.Dialer(c.dialer(secure)))
	if strings.HasPrefix(protocol, "SASL") {
		login, err := mechanism(c.properties)
		if err != nil {
			return nil, err
		}
		opts = append(opts, kgo.SASL(login))
	}
	c.Client, err = kgo.NewClient(append(opts, more...)...)
	if err != nil {
		return nil, fmt.Errorf("the Kafka options are wrong: %w", err)
	}
	c.admin, err = kadm.NewClient(c.Client), c.ping(ctx)
	if err != nil {
		c.Close()
		return nil, err
	}
	c.admitted = true
	return c, nil
}

// ping fails at once if the brokers are down, where another request would be tried again and again.
func (c *cluster) ping(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := c.Ping(bounded); err != nil {
		return cmp.Or(context.Cause(ctx), c.explain(err))
	}
	return nil
}

// dialer connects to every broker, also to those that the first advertises. secure is nil without TLS.
func (c *cluster) dialer(secure *tls.Config) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout/2)
		defer cancel()
		conn, err := c.access.Dial(ctx, network, address)
		if errors.Is(err, hosts.ErrRefused) {
			c.refused.Store(&err)
		}
		if err != nil || secure == nil {
			return conn, err
		}
		config := secure.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address) // It has been dialled, so it is well formed.
		secured := tls.Client(conn, config)
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return secured, nil
	}
}

func mechanism(properties spec.Options) (sasl.Mechanism, error) {
	login := map[string]string{}
	for _, m := range mask.LoginField.FindAllStringSubmatch(properties["sasl.jaas.config"], -1) {
		login[m[1]] = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(m[2]) + m[3] + m[4]
	}
	user := login["username"]
	password := login["password"]
	switch name := strings.ToUpper(cmp.Or(properties["sasl.mechanism"], "GSSAPI")); {
	case !slices.Contains(kafkaspec.Mechanisms, name):
		return nil, fmt.Errorf("the embedded engine has no SASL mechanism %s", name)
	case user == "":
		return nil, errors.New(`'properties.sasl.jaas.config' needs username="..." and password="..."`)
	case name == "PLAIN":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case name == "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	}
	return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
}

// explain words an error, and marks it if it is an outage.
func (c *cluster) explain(err error) error {
	worded := c.word(err)
	system := "Kafka at " + kafkaspec.Servers.Get(c.options)
	if kind := c.outageKind(err); kind != "" && !errors.Is(worded, hosts.ErrRefused) {
		return &connector.Outage{System: system, Kind: kind, Cause: worded}
	}
	return connector.MarkOutage(system, worded)
}

// outageKind knows the protocol's own errors.
func (c *cluster) outageKind(err error) connector.OutageKind {
	_, hungUp := errors.AsType[*kgo.ErrFirstReadEOF](err)
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.UnknownTopicID), errors.Is(err, kerr.CorruptMessage):
		return "" // The client may try these again, but time does not mend them.
	case errors.Is(err, kerr.KafkaStorageError):
		return connector.DiskFull
	case errors.Is(err, kerr.RequestTimedOut):
		return connector.TimedOut
	case errors.Is(err, kerr.ConcurrentTransactions), errors.Is(err, kerr.CoordinatorLoadInProgress):
		return connector.Busy
	case kerr.IsRetriable(err):
		return connector.NoLeader
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return connector.TimedOut
	case c.admitted && (hungUp || errors.Is(err, io.EOF) || kgo.IsRetryableBrokerErr(err)):
		return connector.Refused
	}
	return ""
}

// word says which of the usual things has gone wrong.
func (c *cluster) word(err error) error {
	servers := kafkaspec.Servers.Get(c.options)
	_, refused := errors.AsType[*kerr.Error](err)
	_, hungUp := errors.AsType[*kgo.ErrFirstReadEOF](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return nil
	case !refused && c.refused.Load() != nil:
		return *c.refused.Load()
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		return loginFailure{fmt.Errorf("the Kafka broker at %s refuses the user or the password", servers)}
	case untrusted:
		const message = "the Kafka broker at %s is not trusted (see 'properties.ssl.truststore.location'): %w"
		return loginFailure{fmt.Errorf(message, servers, err)}
	case hungUp || errors.Is(err, io.EOF):
		return fmt.Errorf("the Kafka broker at %s hangs up; check 'properties.security.protocol', the user and the password", servers)
	case refused:
		return fmt.Errorf("the Kafka broker at %s refuses: %w", servers, c.access.Hide(err))
	}
	return fmt.Errorf("the Kafka broker at %s does not answer: %w", servers, c.access.Hide(err))
}

// loginFailure is one that no waiting mends.
type loginFailure struct{ error }

func (f loginFailure) Unwrap() error { return f.error }

// partition names one.
type partition struct {
	topic  string
	number int32
}

func (p partition) String() string { return fmt.Sprintf("partition %d of topic %q", p.number, p.topic) }

// ErrNoTopic is the cause of a failure to find a topic.
var ErrNoTopic error = noTopicError{}

type noTopicError struct{}

func (noTopicError) Error() string { return "there is no such topic" }
func (noTopicError) Unwrap() error { return connector.ErrNotFound }

// listPartitions gives those of the table's topics, in order. It creates no topic.
func (c *cluster) listPartitions(ctx context.Context) (all []partition, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	names := kafkaspec.Topics.Get(c.options)
	pattern, err := spec.WholeMatch(cmp.Or(kafkaspec.TopicPattern.Get(c.options), ".*"))
	if err != nil {
		return nil, err
	}
	c.ForceMetadataRefresh()
	topics, err := c.admin.ListTopics(ctx, names...)
	if err != nil {
		return nil, c.explain(err)
	}
	leaders := map[int32]bool{}
	for _, t := range topics.Sorted() {
		if errors.Is(t.Err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("topic %q at %s: %w", t.Topic, kafkaspec.Servers.Get(c.options), ErrNoTopic)
		} else if t.Err != nil {
			return nil, fmt.Errorf("topic %q: %w", t.Topic, c.explain(t.Err))
		}
		if t.ID != (kadm.TopicID{}) {
			c.topicIDs[t.Topic] = t.ID.String()
		}
		for number := range len(t.Partitions) {
			if pattern.MatchString(t.Topic) {
				all = append(all, partition{t.Topic, int32(number)})
				leaders[t.Partitions[int32(number)].Leader] = true
			}
		}
	}
	return all, c.checkLeaders(ctx, leaders)
}

// checkLeaders says now if one may not be reached, where a writer would wait for it until its time is up.
func (c *cluster) checkLeaders(ctx context.Context, leaders map[int32]bool) error {
	if !c.access.Limited {
		return nil
	}
	for leader := range leaders {
		if _, err := c.Broker(int(leader)).Request(ctx, kmsg.NewPtrApiVersionsRequest()); errors.Is(err, hosts.ErrRefused) {
			return c.explain(err)
		}
	}
	return nil
}

// Check says why a table cannot be reached, if it cannot.
func Check(ctx context.Context, t *plan.Table, env connector.Env) error {
	c, err := connect(ctx, t.Options, env)
	if err != nil {
		return err
	}
	defer c.Close()
	found, err := c.listPartitions(ctx)
	if err == nil && len(found) == 0 {
		return fmt.Errorf("the pattern %q: %w", kafkaspec.TopicPattern.Get(t.Options), ErrNoTopic)
	}
	return err
}
