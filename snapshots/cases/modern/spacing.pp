$list = [1]
[$list[0]].each |$x| { notice($x) }
$half = 4 / 2 / 2
($half).notice
