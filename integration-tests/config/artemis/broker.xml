<?xml version="1.0" encoding="UTF-8"?>
<configuration xmlns="urn:activemq">
  <core xmlns="urn:activemq:core">
    <name>artemis-{{port}}</name>
    <persistence-enabled>true</persistence-enabled>
    <journal-type>NIO</journal-type>
    <!-- In nanoseconds. The default makes each lone persistent send wait over 3 ms. -->
    <journal-buffer-timeout>100000</journal-buffer-timeout>
    <!-- A nearly full disk would otherwise block producers without a word. -->
    <max-disk-usage>-1</max-disk-usage>
    <security-enabled>true</security-enabled>
    <cluster-user>cluster</cluster-user>
    <cluster-password>cluster-secret</cluster-password>

    <acceptors>
      <acceptor name="plain">tcp://{{bind}}:{{port}}?protocols=CORE,AMQP</acceptor>
      <acceptor name="tls">tcp://{{bind}}:{{tlsPort}}?protocols=AMQP;sslEnabled=true;keyStorePath={{directory}}/server.p12;keyStoreType=PKCS12;keyStorePassword=server;saslMechanisms=SCRAM-SHA-512,SCRAM-SHA-256,PLAIN,ANONYMOUS;saslLoginConfigScope=scram</acceptor>
      <acceptor name="mutual-tls">tcp://{{bind}}:{{mutualTlsPort}}?protocols=AMQP;sslEnabled=true;keyStorePath={{directory}}/server.p12;keyStoreType=PKCS12;keyStorePassword=server;trustStorePath={{directory}}/ca.pem;trustStoreType=PEM;needClientAuth=true;saslMechanisms=EXTERNAL</acceptor>
    </acceptors>

    {{cluster}}

    <security-settings>
      <security-setting match="#">
        <permission type="createAddress" roles="full,restricted"/>
        <permission type="deleteAddress" roles="full,restricted"/>
        <permission type="createDurableQueue" roles="full,restricted"/>
        <permission type="deleteDurableQueue" roles="full,restricted"/>
        <permission type="createNonDurableQueue" roles="full,restricted"/>
        <permission type="deleteNonDurableQueue" roles="full,restricted"/>
        <permission type="send" roles="full,restricted"/>
        <permission type="consume" roles="full,restricted"/>
        <permission type="browse" roles="full,restricted"/>
        <permission type="manage" roles="full"/>
      </security-setting>
      <security-setting match="forbidden.#">
        <permission type="createAddress" roles="full"/>
        <permission type="deleteAddress" roles="full"/>
        <permission type="createDurableQueue" roles="full"/>
        <permission type="deleteDurableQueue" roles="full"/>
        <permission type="createNonDurableQueue" roles="full"/>
        <permission type="deleteNonDurableQueue" roles="full"/>
        <permission type="send" roles="full"/>
        <permission type="consume" roles="full"/>
        <permission type="browse" roles="full"/>
      </security-setting>
    </security-settings>

    <address-settings>
      <address-setting match="#">
        <redistribution-delay>0</redistribution-delay>
        <max-delivery-attempts>10</max-delivery-attempts>
        <dead-letter-address>DLQ</dead-letter-address>
        <auto-create-dead-letter-resources>true</auto-create-dead-letter-resources>
        <dead-letter-queue-prefix>DLQ.</dead-letter-queue-prefix>
        <expiry-address>ExpiryQueue</expiry-address>
        <auto-create-addresses>true</auto-create-addresses>
        <auto-create-queues>true</auto-create-queues>
        <auto-delete-addresses>false</auto-delete-addresses>
        <auto-delete-queues>false</auto-delete-queues>
      </address-setting>
      <address-setting match="missing.#">
        <auto-create-addresses>false</auto-create-addresses>
        <auto-create-queues>false</auto-create-queues>
      </address-setting>
      <address-setting match="dl.#">
        <max-delivery-attempts>3</max-delivery-attempts>
      </address-setting>
      <address-setting match="unlimited.#">
        <max-delivery-attempts>-1</max-delivery-attempts>
      </address-setting>
      <address-setting match="no-dlq.#">
        <dead-letter-address/>
        <auto-create-dead-letter-resources>false</auto-create-dead-letter-resources>
      </address-setting>
      <address-setting match="full.#">
        <max-size-bytes>102400</max-size-bytes>
        <page-size-bytes>10240</page-size-bytes>
        <address-full-policy>FAIL</address-full-policy>
      </address-setting>
      <address-setting match="block.#">
        <max-size-bytes>102400</max-size-bytes>
        <page-size-bytes>10240</page-size-bytes>
        <address-full-policy>BLOCK</address-full-policy>
      </address-setting>
    </address-settings>

    <addresses>
      <address name="DLQ">
        <anycast><queue name="DLQ"/></anycast>
      </address>
      <address name="ExpiryQueue">
        <anycast><queue name="ExpiryQueue"/></anycast>
      </address>
    </addresses>
  </core>
</configuration>
