# dialect=0.16
if $a { notice('b') }
