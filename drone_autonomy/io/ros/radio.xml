<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS profile for the two ends of the radio link: the decision node and the ground station.
  The defaults suit a wire. They send an alert as one datagram, which is lost whole when any of its
  dozen packets is, and they ask only every three seconds what has arrived.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="radio" is_default_profile="true">
    <rtps>
      <propertiesPolicy>
        <properties>
          <property>
            <name>fastdds.max_message_size</name>
            <value>1400</value>
          </property>
        </properties>
      </propertiesPolicy>
      <builtin>
        <discovery_config>
          <!-- A shorter cut needs no new discovery, and only what was missed is sent after it. -->
          <leaseDuration><sec>45</sec></leaseDuration>
          <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <data_writer profile_name="radio_writer" is_default_profile="true">
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>300000000</nanosec></heartbeatPeriod>
      <!-- Several requests for one lost packet get one resend, or resends would fill the link. -->
      <nackResponseDelay><sec>0</sec><nanosec>400000000</nanosec></nackResponseDelay>
    </times>
  </data_writer>
</profiles>
