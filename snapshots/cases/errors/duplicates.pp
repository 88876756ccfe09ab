$a = { b => 1, 'b' => 2 }
$c = $a ? { default => 1, default => 2 }
