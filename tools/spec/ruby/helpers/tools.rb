# Gems that only measure a run or guard the network. Nothing here is measured, and no network is reached.

idle = Module.new do
  def method_missing(*) = self
  def respond_to_missing?(name, _) = !name.start_with?('to_')
  def const_missing(_name) = self
  def new(*) = self
end
%i[SimpleCov Coveralls CodeClimate].each { |name| ::Object.const_set(name, Class.new.extend(idle)) }

module ::WebMock
  extend Partial

  %i[enable! disable! disable_net_connect! allow_net_connect! reset!].each { |name| define_singleton_method(name) { |*| nil } }

  module API
    def stub_request(*) = Native.unsupported('`stub_request` of WebMock')
  end
  ::RSpec::Core::ExampleGroup.include(API)
end
