package frontier

import (
	"context"
	"encoding/json"
	"net/netip"
	"strconv"
	"time"

	"github.com/valkey-io/valkey-go"
)

const (
	// presenceTTL is how long a process counts as at work on a host after it last said so.
	presenceTTL = 3 * time.Second
	// addressTTL is how long the addresses of a host are passed on.
	addressTTL = 10 * time.Minute
)

// HostStatus is what processes tell each other about a host.
type HostStatus struct {
	Host  string       `json:"host"`
	Addrs []netip.Addr `json:"addrs,omitempty"`
	// HoldMS is how long no request may start. What a process hears leaves out what it told.
	HoldMS int64 `json:"hold,omitempty"`
	// Readers counts the processes at work on the host, and Sharers those on its cluster.
	Readers int `json:"readers,omitempty"`
	Sharers int `json:"sharers,omitempty"`
}

// Each host and each address has a sorted set of the processes at work there, scored by when they
// lapse. All times are the server's, so the machines' clocks do not matter.
var exchangeScript = valkey.NewLuaScript(`
local process, presence, memory = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function meet(key, members, life)
  for _, member in ipairs(members) do redis.call('ZADD', key, now + life, member) end
  redis.call('ZREMRANGEBYSCORE', key, 0, now)
  redis.call('PEXPIRE', key, life)
  return redis.call('ZRANGE', key, 0, -1)
end

local answer = {}
for _, cluster in ipairs(cjson.decode(ARGV[4])) do
  local sharers, count = {}, 0
  local function join(place)
    local present = meet('freshet:at:' .. place, {process}, presence)
    for _, peer in ipairs(present) do
      if not sharers[peer] then sharers[peer], count = true, count + 1 end
    end
    return #present
  end
  for _, h in ipairs(cluster) do
    h.readers = join('host:' .. h.host)
    if h.addrs then
      h.addrs = {unpack(meet('freshet:addresses:' .. h.host, h.addrs, memory), 1, 16)}
      for _, addr in ipairs(h.addrs) do join('address:' .. addr) end
    end
    local key = 'freshet:hold:' .. h.host
    if h.hold and h.hold > redis.call('PTTL', key) then redis.call('SET', key, process, 'PX', h.hold) end
    local holder = redis.call('GET', key)
    h.hold = holder and holder ~= process and redis.call('PTTL', key) or nil
  end
  for _, h in ipairs(cluster) do
    h.sharers = count
    answer[#answer + 1] = cjson.encode(h)
  end
end
return answer`)

// Exchange says which hosts this process is at work on, cluster by cluster, and returns what its
// peers have to say about each. A host told without addresses is heard without any.
func (r *Redis) Exchange(ctx context.Context, clusters [][]HostStatus) ([]HostStatus, error) {
	told, err := json.Marshal(clusters)
	if err != nil {
		return nil, err
	}
	milliseconds := func(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
	answer, err := r.eval(ctx, exchangeScript, nil, []string{r.process, milliseconds(presenceTTL), milliseconds(addressTTL), string(told)})
	if err != nil {
		return nil, err
	}
	heard := make([]HostStatus, len(answer))
	for i := range heard {
		if err := answer[i].DecodeJSON(&heard[i]); err != nil {
			return nil, err
		}
	}
	return heard, nil
}
