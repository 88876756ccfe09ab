$ports = { 'http' => 80, 'https' => 443, 'ssh' => 22 }
$web = $ports.filter |$name, $_| { $name =~ /^http/ }
$sum = $web.values.reduce(0) |$total, $port| { $total + $port }
$web.each |String $name, Integer $port| {
  if $port == 80 { next() }
  notify { $name: message => "${port} of ${sum}" }
}
