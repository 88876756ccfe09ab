File { owner => root, mode => '0644' }
class secrets {
  file { '/before': }
  File { mode => '0600' }
  file { '/after': owner => undef }
}
include secrets
file { '/public': }
