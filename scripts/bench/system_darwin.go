package main

import (
	"errors"
	"time"
)

func denySockets() error { return errors.ErrUnsupported }

func nextInput(int) (<-chan time.Time, error) { return nil, errors.ErrUnsupported }
