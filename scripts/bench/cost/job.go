// Package cost counts the model requests and tokens of one job, on Maestro and on Claude Code's
// own agent teams. The harnesses are real and the model is scripted: it knows the job's texts, and
// takes each step of coordination from what the product has told it.
//
// Start with job.go, then seat.go for Maestro's side and teammate.go for the other.
package cost

import (
	"fmt"
	"strings"
)

// A Job has a lead hand parts to workers. Each worker builds its part with one command, each
// result is checked with one command, and the human is told.
type Job struct {
	Objective, Outcome string
	Parts              []Part
}

// A Part is one worker's share. With a Question the worker asks before it builds. With a Rework
// its first build fails the check, and is sent back.
type Part struct {
	Name, Brief, Result string
	Question, Answer    string
	Rework              string
}

// Shop is three parts, one question and one rework, in texts of a few lines.
func Shop() Job {
	job := Job{
		Objective: "Add three modules to the shop, one worker each: cart, tax and ship. Done when ./check passes for all three.",
		Outcome:   "cart, tax and ship are built, and ./check passes for each. Prices include VAT. ship needed one fix, for empty orders.",
		Parts:     []Part{newPart("cart"), newPart("ship"), newPart("tax")},
	}
	job.Parts[1].Rework = rework("ship")
	job.Parts[2].Question, job.Parts[2].Answer = question("tax"), answer("tax")
	return job
}

// Warehouse is six parts, two questions and two reworks, in texts of 2 to 7 KB with quotes and
// many lines.
func Warehouse() Job {
	job := Job{
		Objective: "Add six modules to the warehouse, one worker each: stock, pick, pack, label, route and audit." + details("job", 20),
		Outcome:   "All six modules are built, and ./check passes for each." + details("outcome", 20),
	}
	for i, name := range []string{"stock", "pick", "pack", "label", "route", "audit"} {
		part := newPart(name)
		part.Brief += details(name, 40)
		part.Result += details(name+" result", 60)
		switch i % 3 {
		case 1:
			part.Rework = rework(name) + details(name+" fault", 20)
		case 2:
			part.Question = question(name) + details(name+" doubt", 20)
			part.Answer = answer(name) + details(name+" choice", 20)
		}
		job.Parts = append(job.Parts, part)
	}
	return job
}

func newPart(name string) Part {
	return Part{
		Name: name,
		Brief: fmt.Sprintf("Write the %s module. Keep to the style of the modules that are there, rename nothing public, and cope "+
			"with an order that is empty. Others are at work too, so change only %[1]s.out. Run ./make %[1]s to build it, and tell me "+
			"what it printed. The module is finished once ./check %[1]s passes.", name),
		Result: fmt.Sprintf("The %s module is in %[1]s.out, in the style of the other modules. No public name has changed, and an empty "+
			"order comes to zero. I changed no other file, and have not run it together with the other new modules.", name),
	}
}

func question(name string) string {
	return "Do the prices in " + name + " include VAT, or does the checkout add it? The brief is silent, the older modules " +
		"disagree, and every figure that this module gives depends on it, so I am asking instead of guessing."
}

func answer(name string) string {
	return "Prices in " + name + " include VAT, and the checkout only says what share of the total that is. Round once an " +
		"order and not once a line, and please do not touch the older modules for the time being."
}

func rework(name string) string {
	return "The check of " + name + " fails, because an order without items still pays the flat fee. Charge nothing for it, keep " +
		"all other rates, build the module again, and tell me what the new build printed."
}

func details(topic string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "\n- Point %d of the %s: `total(%[1]d)` keeps the \"net\" price, and doesn't round $%[1]d.50 before the end.", i+1, topic)
	}
	return text.String()
}

// scripts returns the project's ./make and ./check. A build adds a line to the part's file, and
// the check wants as many lines as the job has builds.
func (j Job) scripts() map[string]string {
	check := "#!/bin/sh\nfor part; do\n\tcase $part in\n"
	for _, part := range j.Parts {
		check += fmt.Sprintf("\t%s) builds=%d ;;\n", part.Name, part.builds())
	}
	check += `	esac
	[ "$(wc -l < "$part.out")" -eq "$builds" ] || { echo "$part: FAIL"; exit 1; }
	echo "$part: ok"
done
`
	return map[string]string{"make": "#!/bin/sh\necho x >> \"$1.out\"\necho built\n", "check": check}
}

func (p Part) builds() int {
	if p.Rework != "" {
		return 2
	}
	return 1
}

func (p Part) proof() string { return "./make " + p.Name + " printed: built" }

func (j Job) checkAll() string {
	command := "./check"
	for _, part := range j.Parts {
		command += " " + part.Name
	}
	return command
}

// A chore is a step of a worker's that ends in news for the lead.
type chore struct{ kind, part string }

// chores lists them in the order in which the lead hears of them.
func (j Job) chores() []chore {
	var asks, builds, fixes []chore
	for _, part := range j.Parts {
		builds = append(builds, chore{"build", part.Name})
		if part.Question != "" {
			asks = append(asks, chore{"ask", part.Name})
		}
		if part.Rework != "" {
			fixes = append(fixes, chore{"fix", part.Name})
		}
	}
	return append(append(asks, builds...), fixes...)
}
