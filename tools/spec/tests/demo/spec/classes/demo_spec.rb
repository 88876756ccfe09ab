require 'spec_helper'

describe 'demo' do
  context 'passes' do
    it { is_expected.to compile.with_all_deps }
    it { should create_class('demo').with_port('80') }
    it { is_expected.to contain_file('/etc/demo/').only_with(ensure: 'directory') }
    it { is_expected.to contain_file('/etc/demo').with_path('/etc/demo').without_mode.without(%i[owner group]) }
    it { is_expected.to contain_file('/etc/demo/demo.conf').without_content(/root/).with_mode(->(mode) { mode.size == 4 }) }
    it { is_expected.to contain_file('/etc/demo/demo.conf').that_requires('File[/etc/demo]').that_notifies('Service[demo]') }
    it { is_expected.to contain_file('/etc/demo/demo.conf').that_requires('Package[demo]') }
    it { is_expected.to contain_service('demo').that_subscribes_to('File[/etc/demo/demo.conf]') }
    it { is_expected.to have_file_resource_count(2) }
    it { is_expected.to have_resource_count(4) }
    it { is_expected.not_to contain_file('/etc/demo/password') }
    it { expect(catalogue.resource('Service[demo]')[:name]).to eq('demo') }
    it_behaves_like 'a port', port: 80

    context 'with parameters' do
      let(:params) { { port: 81 } }

      context 'and more' do
        let(:params) { super().merge(password: sensitive('a$b')) }

        include_examples 'a port', port: 81
        it { is_expected.to contain_file('/etc/demo/password').with_content(sensitive('a$b')) }
      end
    end

    context 'with wrong parameters' do
      let(:params) { { port: 'http', colour: 1 } }

      it { is_expected.to compile.and_raise_error(/Class\[Demo\]:\s+has no parameter named 'colour'\s+parameter 'port' expects a Demo::Port = /) }
      it { expect { is_expected.to compile }.to raise_error(/error during compilation: .*has no parameter named/m) }
      it { is_expected.to raise_error(Puppet::PreformattedError, /Evaluation Error: Error while evaluating a Resource Statement/) }
    end

    on_supported_os.each do |os, os_facts|
      context "on #{os}" do
        let(:facts) { override_facts(os_facts, os: { selinux: true }) }
        let(:pre_condition) { 'notify { "${facts[facterversion]} ${facts[role]} ${facts[os][selinux]} ${trusted[authenticated]}": }' }

        it { is_expected.to contain_notify({ 'debian-12-x86_64' => '4.10.0 web true remote', 'redhat-9-x86_64' => '4.5.2  true remote' }.fetch(os)) }
      end
    end

    context 'with a function of the spec' do
      let(:pre_condition) { 'notify { made_up(): }' }

      before { Puppet::Parser::Functions.newfunction(:made_up, type: :rvalue) { |_| 'made up' } }

      it { is_expected.to contain_notify('made up') }
    end
  end

  context 'fails' do
    it { is_expected.to contain_file('/etc/demo/demo.cnf') }
    it { is_expected.to contain_file('/etc/demo/demo.conf').with(mode: '0600', content: "# demo\nport 8080\nuser demo\n") }
    it { is_expected.to contain_file('/etc/demo').without_mode('0755') }
    it { is_expected.to contain_file('/etc/demo/demo.conf').only_with(mode: '0644') }
    it { is_expected.to contain_package('demo').that_notifies('File[/etc/demo]') }
    it { is_expected.to contain_package('demo').that_comes_before('Service[demo]') }
    it { is_expected.not_to contain_service('demo') }
    it { is_expected.to compile.and_raise_error(/anything/) }

    on_supported_os.each do |os, os_facts|
      context "on #{os}" do
        let(:facts) { os_facts }

        it { is_expected.to contain_service('demo').with_enable(true) }
      end
    end

    context 'with a mode that the agent refuses' do
      let(:params) { { mode: 644 } }

      it { is_expected.to compile }
      it { is_expected.to contain_file('/etc/demo/demo.conf').that_requires('File[/etc/demo]') }
    end

    context 'with a cycle' do
      let(:post_condition) { "Service['demo'] -> File['/etc/demo']" }

      it { is_expected.to compile }
    end
  end

  context 'is unsupported' do
    it { expect { catalogue.to_dot }.to raise_error(StandardError) }

    context 'in words that are not known' do
      let(:pre_condition) { '$x = 1 $x = 2' }

      it { is_expected.to compile.and_raise_error(/Cannot reassign variable/) }
    end

    context 'while it loads' do
      Puppet::Parser::Compiler.compile(nil)
    end
  end
end
