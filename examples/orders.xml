<?xml version="1.0" encoding="utf-8"?>
<OrderExport xmlns="urn:example:orders:v1" xmlns:cust="urn:example:customer:v1"
             exportedOn="2026-03-31T18:00:00Z" source="Garden shop">
  <Order id="WEB-1041" type="Web" currency="GBP">
    <OrderDate>2026-03-27</OrderDate>
    <SalesTotal>93.95</SalesTotal>
    <cust:Customer>
      <cust:Title>Ms</cust:Title>
      <cust:FirstName>Hazel</cust:FirstName>
      <cust:LastName>Example</cust:LastName>
    </cust:Customer>
    <ShipTo>
      <City>Ludlow</City>
      <Country>GBR</Country>
    </ShipTo>
    <Lines>
      <Line no="1">
        <Qty>2</Qty>
        <SkuCode>SEC-210/B</SkuCode>
        <Description>Bypass secateurs</Description>
        <UnitPrice>31.50</UnitPrice>
      </Line>
      <Line no="2">
        <Qty>10</Qty>
        <SkuCode>TIE-050/G</SkuCode>
        <Description>Soft ties &amp; clips</Description>
        <UnitPrice>2.40</UnitPrice>
      </Line>
    </Lines>
    <Charges>
      <Charge type="Delivery">
        <Amount>6.95</Amount>
      </Charge>
    </Charges>
  </Order>
  <Order id="WEB-1042" type="Web" currency="EUR">
    <OrderDate>2026-03-28</OrderDate>
    <SalesTotal>58.50</SalesTotal>
    <cust:Customer>
      <cust:Title>Dr</cust:Title>
      <cust:FirstName>Rowan</cust:FirstName>
      <cust:LastName>Sample</cust:LastName>
    </cust:Customer>
    <ShipTo>
      <City>Besançon</City>
      <Country>FRA</Country>
    </ShipTo>
    <Lines>
      <Line no="1">
        <Qty>1</Qty>
        <SkuCode>SAW-330/F</SkuCode>
        <Description>Folding saw</Description>
        <UnitPrice>44.00</UnitPrice>
      </Line>
    </Lines>
    <Charges>
      <Charge type="Delivery">
        <Amount>14.50</Amount>
      </Charge>
    </Charges>
  </Order>
  <Order id="TEL-0207" type="Phone" currency="GBP">
    <OrderDate>2026-03-30</OrderDate>
    <SalesTotal>249.95</SalesTotal>
    <cust:Customer>
      <cust:Title>Mr</cust:Title>
      <cust:FirstName>Linden</cust:FirstName>
      <cust:LastName>Specimen</cust:LastName>
    </cust:Customer>
    <ShipTo>
      <City>Ely</City>
      <Country>GBR</Country>
    </ShipTo>
    <Lines>
      <Line no="1">
        <Qty>3</Qty>
        <SkuCode>CAN-180/N</SkuCode>
        <Description>Bamboo canes, 1.8 m</Description>
        <UnitPrice>8.90</UnitPrice>
      </Line>
      <Line no="2">
        <Qty>1</Qty>
        <SkuCode>TWN-100/J</SkuCode>
        <Description>Jute twine</Description>
        <UnitPrice>4.25</UnitPrice>
      </Line>
      <Line no="3">
        <Qty>1</Qty>
        <SkuCode>LAD-240/T</SkuCode>
        <Description>Tripod ladder</Description>
        <UnitPrice>219.00</UnitPrice>
      </Line>
    </Lines>
    <Charges/>
  </Order>
</OrderExport>
