require 'spec_helper'

describe 'demo' do
  def self.with_code(code, facts = {}, &example)
    context "with #{code}" do
      let(:pre_condition) { code }
      let(:facts) { facts }

      it('as expected', &example)
    end
  end

  context 'passes' do
    {
      'shelf { a: width => 10 }' => /\AParameter width failed on Shelf\[a\]: 10 is too wide \(line: 2\)\z/,
      'shelf { a: depth => x }' => /Munging failed for value "x" in class depth: invalid value/,
      'shelf { a: wood => tin }' => /Invalid value "tin"\. Valid values are oak, pine\./,
      'shelf { a: width => 1, depth => 1 }' => /Validation of Shelf\[a\] failed: a shelf has a width or a depth/,
      'service { a: ensure => up }' => /Parameter ensure failed on Service\[a\]: Invalid value "up"/
    }.each { |code, words| with_code(code) { is_expected.to compile.and_raise_error(words) } }

    with_code('notify { $settings::hostcrl: }') { is_expected.to contain_notify('/dev/null/ssl/crl.pem') }
    with_code('shelf { a: width => 1 }') { is_expected.to compile }
    with_code("file { 'C:/a': }") { is_expected.not_to compile }
    with_code("file { '/a': }", kernel: 'windows') { is_expected.to compile }
    with_code("file { ['/a/b', '/a//b']: }") { is_expected.to compile }
    with_code('notify { a: require => Package[demo] }') { expect(catalogue.resource('Notify[a]')[:require].title).to eq('demo') }

    with_code('package { a: ensure => latest }', os: { family: 'Debian' }) do
      package = Puppet::Type.type(:package)
      allow(package).to receive(:defaultprovider).and_return(package.provider(:pkgdmg))
      is_expected.not_to compile
    end

    with_code("notify { generate('/bin/date'): }") do
      Puppet::Parser::Functions.newfunction(:generate, type: :rvalue) { |_| 'today' }
      is_expected.to contain_notify('today')
    end

    with_code("notify { file('/absent', '/etc/version'): }") do
      allow(Puppet::FileSystem).to receive(:exist?).and_call_original
      allow(Puppet::FileSystem).to receive(:exist?).with('/etc/version').and_return(true)
      allow(Puppet::FileSystem).to receive(:read_preserve_line_endings).with('/etc/version').and_return('1.0')
      is_expected.to contain_notify('1.0')
    end

    context 'with a setting of its group' do
      before(:context) do
        Puppet.settings[:cacrl] = File.join(Dir.mktmpdir, 'list')
        File.write(Puppet.settings[:cacrl], 'revoked')
      end

      with_code('notify { file($settings::cacrl): }') { is_expected.to contain_notify('revoked') }
    end

    context 'with data that the spec writes' do
      let(:hiera_config) do
        folder = Dir.mktmpdir
        File.write("#{folder}/common.yaml", 'demo::port: 82')
        File.write("#{folder}/hiera.yaml", '{ version: 5, defaults: { datadir: ., data_hash: yaml_data } }')
        "#{folder}/hiera.yaml"
      end

      it_behaves_like 'a port', port: 82
    end
  end

  context 'is unsupported' do
    with_code("file { 'a': }") { is_expected.to compile.and_raise_error(/absolute path/) }
  end
end
