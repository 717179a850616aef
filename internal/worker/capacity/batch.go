package capacity

import (
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// Task is one run of a batch.
type Task struct {
	Host     string
	Lane     source.Lane
	Activity Activity
	Run      func()
}

// hostQueue is the tasks of one host and lane.
type hostQueue struct {
	pending []Task
	open    int
}

// RunAll carries out tasks side by side within the pool's limits, and returns when all have ended.
// Each host's tasks start in the order given.
func (p *Pool) RunAll(tasks []Task) {
	queues, ended := byHost(tasks), make(chan *hostQueue, len(tasks))
	recheck := time.NewTicker(Recheck)
	defer recheck.Stop()
	for left := len(tasks); left > 0; {
		for _, q := range queues {
			if !p.startFrom(q, ended) {
				break
			}
		}
		queues = slices.DeleteFunc(queues, func(q *hostQueue) bool { return len(q.pending) == 0 })
		select {
		case q := <-ended:
			q.open--
			left--
		case <-recheck.C:
		}
	}
}

// startFrom starts as many of a host's tasks as it may have open. It reports false if the pool is full.
func (p *Pool) startFrom(q *hostQueue, ended chan<- *hostQueue) bool {
	for len(q.pending) > 0 && q.open < p.PerHost(q.pending[0].Lane) {
		task := q.pending[0]
		end, ok := p.TryStart(task.Lane, task.Activity)
		if !ok {
			return false
		}
		q.pending, q.open = q.pending[1:], q.open+1
		go func() {
			task.Run()
			end()
			ended <- q
		}()
	}
	return true
}

func byHost(tasks []Task) []*hostQueue {
	type key struct {
		host string
		lane source.Lane
	}
	var queues []*hostQueue
	known := map[key]*hostQueue{}
	for _, task := range tasks {
		k := key{task.Host, task.Lane}
		if known[k] == nil {
			known[k] = &hostQueue{}
			queues = append(queues, known[k])
		}
		known[k].pending = append(known[k].pending, task)
	}
	return queues
}
