class web($name, $a, $a, *$rest, $B = ($c = 1)) { }
