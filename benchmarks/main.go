package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A bench is one run of the command.
type bench struct {
	out     io.Writer
	methods []method
	peers   peers
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(arguments []string, out io.Writer) (err error) {
	b, flags := bench{out: out}, flag.NewFlagSet("benchmarks", flag.ExitOnError)
	var (
		cases   = flags.String("cases", "", "score the cases in this `folder`, in place of the paper's case study")
		speed   = flags.Bool("speed", false, "measure the speed ratios, in place of the paper's case study")
		only    = flags.String("only", "", "the `names` of the cases, the study's layouts or the inputs of -speed to run, between commas; * matches anything")
		methods = flags.String("methods", "", "the `names` to compare, among "+strings.Join(namesOf(b.catalogue()), ",")+" (default: all, but the peers only with -python)")
		figures = flags.String("figures", "figures", "the `folder` for the study's figures")
		side    = flags.Int("side", 300, "points along each side of a snapshot")
		every   = flags.Int("every", 5, "score every nth snapshot of the study: 1, 5 or 25")
		most    = flags.Float64("most", 1e7, "the most samples that -speed adds")
	)
	flags.StringVar(&b.peers.python, "python", "", "the `program` that runs the peers, from benchmarks/peers/environment.yml")
	flags.DurationVar(&b.peers.training, "training", 2*time.Minute, "how long the network trains")
	_ = flags.Parse(arguments) // it exits on an error
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is no flag; name a folder of cases with -cases", flags.Arg(0))
	case *speed && (*cases != "" || *methods != ""):
		return errors.New("-speed takes no -cases or -methods")
	case *side < 2 || *side > 1000:
		return fmt.Errorf("-side is %d, must be from 2 to 1000", *side)
	case *every < 1 || pictured%*every != 0:
		return fmt.Errorf("-every is %d, must divide %d", *every, pictured)
	case b.peers.training <= 0:
		return fmt.Errorf("-training is %v, must be positive", b.peers.training)
	}
	if b.peers.python != "" {
		if _, err := exec.LookPath(b.peers.python); err != nil {
			return err
		}
	}
	if b.methods, err = b.choose(*methods); err != nil {
		return err
	}

	// Everything is timed on one core, unless it says otherwise.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	switch {
	case *speed:
		return b.speed(*only, *side, *most)
	case *cases != "":
		return b.suite(*cases, *only)
	}
	return b.study(*only, *side, *every, *figures)
}
