raise 'this file is left out'
