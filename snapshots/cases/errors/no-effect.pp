$a == 1
class web { 'text' }
