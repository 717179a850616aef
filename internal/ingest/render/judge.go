package render

import (
	"context"
	"sync/atomic"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/render/model"
)

// A run asks the model at most maxQuestions, and none once maxModelFailures have failed.
const maxQuestions, maxModelFailures = 20, 3

// judge turns comparisons into verdicts, within one run's budget. It is safe for concurrent use.
type judge struct {
	model               *model.Client
	questions, failures atomic.Int32
}

func (j *judge) decide(ctx context.Context, c *Comparison, w *ingest.Warnings) Verdict {
	if verdict, settled := c.Settled(); settled {
		return verdict
	}
	if j.model == nil || j.failures.Load() >= maxModelFailures {
		return c.ByWords()
	}
	if j.questions.Add(1) > maxQuestions {
		w.Add("", errModelSpent.With(maxQuestions))
		return c.ByWords()
	}
	answer, err := j.model.Judge(ctx, c.Plain, c.Added)
	if err == nil {
		return c.byModel(j.model.Name(), answer.RealContent, answer.Reason)
	}
	if j.failures.Add(1); ctx.Err() == nil {
		w.Add("", errModelFailed.With(err))
	}
	return c.ByWords()
}
