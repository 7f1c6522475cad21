package alerts

import (
	"maps"
	"sync"
	"time"
)

// gaps are the least times between two messages to one address, for the formats that people read.
var gaps = map[string]time.Duration{
	"slack":    time.Second,     // Slack takes one a second.
	"feishu":   time.Second,     // Feishu takes 100 a minute.
	"dingtalk": 4 * time.Second, // DingTalk takes 20 a minute, and blocks a robot that sends more.
	"wecom":    4 * time.Second, // WeCom takes 20 a minute.
	Email:      10 * time.Second,
}

// pace spaces the messages to each address, whichever webhooks they are for.
type pace struct {
	mu sync.Mutex
	// free has the time from which an address takes its next message.
	free map[string]time.Time
}

// reserve books the next turn at an address, and gives the time until then.
func (p *pace) reserve(address string, gap time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.free, func(_ string, free time.Time) bool { return free.Before(now) })

	wait := max(p.free[address].Sub(now), 0)
	p.free[address] = now.Add(wait + gap)
	return wait
}

// rest books no turn at an address for a time.
func (p *pace) rest(address string, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(length); until.After(p.free[address]) {
		p.free[address] = until
	}
}
