if $a && $b { }
if $a || $b { }
if $a { } else if $b { }
$c = $a ? 1 : 2
$d = “quoted”
