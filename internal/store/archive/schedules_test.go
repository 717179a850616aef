package archive_test

import (
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
)

// scheduled adds a site that is due at a time; never, for the zero time.
func (f *fixture) scheduled(host string, due time.Time) source.ID {
	return f.scheduledAt(host+".example/", due)
}

func (f *fixture) scheduledAt(hostAndPath string, due time.Time) source.ID {
	address, err := weburl.Parse("https://" + hostAndPath)
	f.ok(err)
	s, err := source.New(address, source.Choices{})
	f.ok(err)
	f.ok(f.archive.Content.SaveSnapshot(f.Context(), s))
	f.plan(s.ID, due)
	return s.ID
}

func (f *fixture) schedule(id source.ID) archive.Schedule {
	s, _, err := f.archive.Schedules.Schedule(f.Context(), id)
	f.ok(err)
	return s
}

func (f *fixture) plan(id source.ID, due time.Time) {
	s := f.schedule(id)
	s.DueAt = due
	f.ok(f.archive.Schedules.SaveDueTimes(f.Context(), []archive.Schedule{s}))
}

// claim claims crawls for a day, and checks whose they are.
func (f *fixture) claim(room int, now time.Time, want ...source.ID) []archive.Claim {
	f.Helper()
	claims, _, err := f.archive.Schedules.ClaimDue(f.Context(), source.CrawlLane, room, 2, now, now.AddDate(0, 0, 1))
	f.ok(err)
	var got []source.ID
	for _, claim := range claims {
		got = append(got, claim.Source)
	}
	if f.same("the sources claimed", got, want); f.Failed() {
		f.FailNow()
	}
	return claims
}

// did passes on whether a change was made.
func (f *fixture) did(changed bool, err error) bool {
	f.Helper()
	f.ok(err)
	return changed
}

func testDueOrder(f *fixture) {
	second, first, third := f.scheduled("b", day(2)), f.scheduled("a", day(1)), f.scheduled("c", day(3))
	f.scheduled("later", day(9))
	f.scheduled("never", time.Time{})
	for lane, want := range map[source.Lane]int{source.CrawlLane: 3, source.PollLane: 0} {
		due, err := f.archive.Schedules.CountDue(f.Context(), lane, day(3))
		f.ok(err)
		f.same("due in the lane "+lane.String(), due, want)
	}
	claims, peer := f.claim(2, day(3), first, second), f.another(2)
	peer.claim(2, day(3)) // as many wait as there is room for
	f.same("started", f.did(f.archive.Schedules.StartClaim(f.Context(), claims[0], day(4))), true)
	peer.claim(2, day(3), third)
	waiting, err := f.archive.Schedules.CountWaiting(f.Context(), day(3))
	f.ok(err)
	f.same("waiting", waiting, 2)
}

func testClaimsPerHost(f *fixture) {
	first, second, third := f.scheduledAt("shop.example/a/", day(1)), f.scheduledAt("shop.example/b/", day(2)), f.scheduledAt("shop.example/c/", day(3))
	other := f.scheduled("other", day(4))
	claims := f.claim(3, day(4), first, second)
	for _, claim := range claims {
		f.did(f.archive.Schedules.StartClaim(f.Context(), claim, day(9)))
	}
	returned := f.claim(1, day(4), other)[0]
	f.ok(f.archive.Schedules.ReturnClaim(f.Context(), returned))
	f.same("a returned claim starts", f.did(f.archive.Schedules.StartClaim(f.Context(), returned, day(9))), false)
	f.claim(5, day(4), other)
	f.ok(f.archive.Schedules.EndClaim(f.Context(), claims[0], time.Time{}))
	f.claim(5, day(4), third)
}

func testClaims(f *fixture) {
	ctx, id := f.Context(), f.scheduled("a", day(1))
	lapsed := f.claim(5, day(1), id)[0]
	claim := f.claim(5, day(2), id)[0]
	f.same("a lapsed claim starts", f.did(f.archive.Schedules.StartClaim(ctx, lapsed, day(3))), false)
	f.same("a claim starts", f.did(f.archive.Schedules.StartClaim(ctx, claim, day(3))), true)
	f.same("a claim starts twice", f.did(f.archive.Schedules.StartClaim(ctx, claim, day(3))), false)
	f.ok(f.archive.Schedules.RenewClaims(ctx, []archive.Claim{claim}, day(5)))
	f.ok(f.archive.Schedules.EndClaim(ctx, lapsed, time.Time{}))
	f.same("unfinished", f.schedule(id).Unfinished, true)
	f.claim(5, day(4))

	f.ok(f.archive.Schedules.EndClaim(ctx, claim, day(6)))
	f.ok(f.archive.Schedules.RenewClaims(ctx, []archive.Claim{claim}, day(20))) // too late
	f.claim(5, day(6))                                                          // it has yet to be planned again
	f.plan(id, day(1))
	f.claim(5, day(5))
	f.ok(f.archive.Schedules.EndClaim(ctx, f.claim(5, day(6), id)[0], time.Time{}))
	f.same("unfinished at the end", f.schedule(id).Unfinished, false)
}

func testStaleSchedules(f *fixture) {
	ctx, id := f.Context(), f.scheduled("a", day(1))
	stale := func(want int) []archive.Schedule {
		f.Helper()
		found, err := f.archive.Schedules.StaleSchedules(ctx, 10)
		f.ok(err)
		f.same("stale schedules", len(found), want)
		return found
	}
	stale(0)
	f.ok(f.archive.Schedules.MarkSchedulesStale(ctx))
	read := stale(1)
	f.ok(f.archive.Schedules.UpdateTrack(ctx, id, func(source.ScheduleState) source.ScheduleState {
		return source.ScheduleState{Started: day(1), Failures: 2}
	}))
	f.ok(f.archive.Schedules.SaveDueTimes(ctx, read))
	f.same("the track that came in between", stale(1)[0].Track.Failures, 2)
	f.ok(f.archive.Content.DropSnapshot(ctx, id))
	stale(0)
	f.claim(5, day(9))
}

func testOrders(f *fixture) {
	ctx, id := f.Context(), f.scheduled("a", day(9))
	order := source.RunRequest{ID: "first", RunOptions: source.RunOptions{Full: true}}
	f.same("ordered", f.did(f.archive.Schedules.RequestRun(ctx, id, order)), true)
	f.same("ordered twice", f.did(f.archive.Schedules.RequestRun(ctx, id, source.RunRequest{ID: "second"})), false)
	s, _, err := f.archive.Schedules.ByRequest(ctx, "first")
	f.ok(err)
	f.same("the order", []any{s.Source.ID, s.Request, s.Stale()}, []any{id, &order, true})
	f.same("another dropped", f.did(f.archive.Schedules.DropRequest(ctx, "second")), false)
	f.same("dropped", f.did(f.archive.Schedules.DropRequest(ctx, "first")), true)
	f.same("left", f.schedule(id).Request == nil, true)
}

func testTokens(f *fixture) {
	ctx := f.Context()
	b, a := source.Token{Name: "b", Role: "viewer", Org: "trento", Created: day(1)}, source.Token{Name: "a", Role: "admin", Created: day(2)}
	f.same("added", f.did(f.archive.Accounts.AddToken(ctx, b, "hash-b")) && f.did(f.archive.Accounts.AddToken(ctx, a, "hash-a")), true)
	f.same("a name added twice", f.did(f.archive.Accounts.AddToken(ctx, source.Token{Name: "b", Role: "admin"}, "hash-c")), false)
	tokens, err := f.archive.Accounts.Tokens(ctx)
	f.ok(err)
	f.same("tokens", tokens, []source.Token{a, b})
	f.ok(f.archive.Accounts.RemoveToken(ctx, "a"))
	for hash, want := range map[string]source.Token{"hash-a": {}, "hash-b": b, "hash-c": {}} {
		token, found, err := f.archive.Accounts.Token(ctx, hash)
		f.ok(err)
		f.same(hash, []any{token, found}, []any{want, want.Name != ""})
	}
}
