<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sync-primitives</artifactId>
  <description>Channels, select, locks, timers, contexts and groups.</description>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>scheduler-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>scheduler-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava-testlib</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Mutation testing of Chan, select and Mutex: see docs/stress.md. -->
      <id>pit</id>
      <properties>
        <pit.classes>dev.weft.chan.Chan,dev.weft.chan.ChanSend,dev.weft.chan.ChanReceive,dev.weft.chan.Ring,dev.weft.chan.Select,dev.weft.chan.Case*,dev.weft.chan.Queued*,dev.weft.chan.GuardOrder,dev.weft.sync.Mutex</pit.classes>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
            <configuration>
              <targetClasses>${pit.classes}</targetClasses>
              <targetTests>dev.weft.chan.CaseTest,dev.weft.chan.ChanTest,dev.weft.chan.ChanCloseTest,dev.weft.chan.ChanDeadlockTest,dev.weft.chan.ChanQueueTest,dev.weft.chan.ChanMemoryTest,dev.weft.chan.GuardTakingTest,dev.weft.chan.Select*Test,dev.weft.chan.Timer*Test,dev.weft.sync.Mutex*Test,dev.weft.sync.LockContractTest</targetTests>
              <argLine>${weft.jvmFlags} -Xmx512m</argLine>
              <parseSurefireArgLine>false</parseSurefireArgLine>
              <threads>1</threads>
              <outputFormats>HTML,CSV</outputFormats>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
