# dialect=3.2
notify { main: message => $imported }
import 'imported/*', "imported/values.pp"
