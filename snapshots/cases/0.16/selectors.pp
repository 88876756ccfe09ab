# dialect=0.16
$os = Debian
file { "/a":
  owner => $os ? Debian => root,
  group => $os ? { debian => wrong, "Debian" => adm => default => other },
  mode => true ? { $os => 1, 'true' => 2, true => 3 },
}
