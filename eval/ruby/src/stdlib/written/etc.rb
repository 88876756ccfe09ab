# Users and groups. Known are root, and the names that the code runs as. All else is read from the
# fixed answers to `id` and `getent`, and only when it is needed.
module ::Etc
  extend Partial

  # The number of the code's own user or group. Code can compare it and hand it on without an answer.
  class OwnId
    def initialize(command) = @command = command
    def ==(other) = equal?(other) || (!other.is_a?(OwnId) && other.is_a?(Numeric) && other != 0 && to_int == other)
    def zero? = false
    def to_i = self
    def to_int = Integer(`#{@command}`)
    def to_s(...) = to_int.to_s(...)
    def class = Integer
    def is_a?(kind) = kind == OwnId || 0.is_a?(kind)
    def respond_to_missing?(name, _) = 0.respond_to?(name)
    def method_missing(name, ...) = to_int.public_send(name, ...)
    %i[<=> eql? hash inspect instance_of? to_json to_yaml].each { |name| define_method(name) { |*rest| to_int.public_send(name, *rest) } }
    alias kind_of? is_a?
    alias === ==
  end
  OWN_USER = OwnId.new('id -u')
  OWN_GROUP = OwnId.new('id -g')

  # A line of the system's list of users or groups, of which some fields may be known beforehand.
  class Entry
    include Partial

    def self.fields(database, noun, *names)
      define_method(:database) { database }
      define_method(:noun) { noun }
      names.each_with_index { |name, index| define_method(name) { @known.fetch(name) { field(name, index) } } }
    end

    def initialize(key, **known)
      @key = key
      @known = known
      line if known.empty?
    end

    %i[== inspect to_s to_a].each { |name| define_method(name) { |*| method_missing(name) } }

    private

    def line
      @line ||= `getent #{database} #{@key}`.chomp.split(':', -1)
      @line.empty? ? raise(ArgumentError, "can't find #{noun} for #{@key}") : @line
    end

    def field(name, index)
      text = line.fetch(index) { Native.unsupported("an entry of `#{database}` without its #{name}") }
      case name
      when :uid, :gid then Integer(text)
      when :mem then text.split(',')
      else text
      end
    end
  end

  class Passwd < Entry
    fields 'passwd', 'user', :name, :passwd, :uid, :gid, :gecos, :dir, :shell
  end

  class Group < Entry
    fields 'group', 'group', :name, :passwd, :gid, :mem
  end

  class << self
    def getpwuid(id = OWN_USER) = id.equal?(OWN_USER) ? getpwnam(Native.account[0]) : by_number(id, Passwd, :getpwnam)
    def getgrgid(id = OWN_GROUP) = id.equal?(OWN_GROUP) ? getgrnam(Native.account[1]) : by_number(id, Group, :getgrnam)

    def getpwnam(name)
      return Passwd.new(name, name: name, uid: 0, gid: 0) if (name = String.new(name)) == 'root'

      name == Native.account[0] ? Passwd.new(name, name: name, uid: OWN_USER, gid: OWN_GROUP) : Passwd.new(name)
    end

    def getgrnam(name)
      return Group.new(name, name: name, gid: 0) if (name = String.new(name)) == 'root'

      name == Native.account[1] ? Group.new(name, name: name, gid: OWN_GROUP) : Group.new(name)
    end

    def nprocessors = Integer(`nproc`)
    def sysconfdir = +'/etc'
    def systmpdir = +'/tmp'

    private

    def by_number(id, kind, by_name)
      raise TypeError, "no implicit conversion of #{id.class} into Integer" unless id.respond_to?(:to_int)

      id.to_int == 0 ? public_send(by_name, 'root') : kind.new(id.to_int)
    end
  end
  private_constant :OwnId, :Entry
end
