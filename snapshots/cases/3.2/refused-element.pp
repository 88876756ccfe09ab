# dialect=3.2
$hash = {}
$hash[a] = 1
