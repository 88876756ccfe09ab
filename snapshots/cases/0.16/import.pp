# dialect=0.16
import "imported/*.pp"
file { "/a": content => $imported }
