if false { notice(1) } elsif 'b' =~ /(b)/ { notice($1) } else { notice(3) }
unless true { } else { notice(4) }
case 5 { String, 1: { } default: { notice(5) } }
