type Port = Integer[1, 65535]
$datacenter = 'north'
File { mode => '0644' }
