# dialect=3.2
if '' { } elsif $unset { notice 1 } else { notice 2 }
if true { notice 3 } else { }
unless true { } else { notice 4 }
unless false { notice 5 }
case 'Ab' { 1, File: { } /^x/, ab: { notice 6 } default: { } }
notice 010 ? { undef => a, true => b, 8 => c, default => d, }, a ? a => e
