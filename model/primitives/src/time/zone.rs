//! Time zones.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use smol_str::SmolStr;

/// The zone in which a moment is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    /// Seconds east of Greenwich.
    pub offset: i32,
    /// The abbreviation. Empty for a bare offset.
    pub name: SmolStr,
    /// Whether this is Ruby's UTC mode, which differs from a local time that has no offset.
    pub is_utc: bool,
    /// Whether summer time is in force.
    pub is_dst: bool,
}

impl Zone {
    /// Universal time.
    pub const UTC: Zone =
        Zone { offset: 0, name: SmolStr::new_inline("UTC"), is_utc: true, is_dst: false };

    /// Local time. It has no offset, so that a catalog does not depend on where it is compiled.
    pub const LOCAL: Zone =
        Zone { offset: 0, name: SmolStr::new_inline("UTC"), is_utc: false, is_dst: false };

    /// A bare offset, in seconds east of Greenwich.
    pub fn fixed(offset: i32) -> Zone {
        Zone { offset, name: SmolStr::default(), is_utc: false, is_dst: false }
    }

    /// The rules of a place such as `Europe/Paris`, or of a POSIX `TZ` value, at a Unix time.
    pub fn named(name: &str, seconds: i64) -> Option<Zone> {
        let zone = TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok()?;
        let info = zone.to_offset_info(Timestamp::from_second(seconds).ok()?);
        let (offset, is_dst) = (info.offset().seconds(), info.dst().is_dst());
        Some(Zone { offset, name: info.abbreviation().into(), is_utc: false, is_dst })
    }
}

/// The seconds east of Greenwich that Ruby's date parsers read in `+01:00`, `GMT-3`, `CET` or
/// `Eastern Daylight Time`.
pub fn zone_offset(zone: &str) -> Option<i32> {
    let zone = zone.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    let summer = zone.strip_suffix(" daylight time").or_else(|| zone.strip_suffix(" dst"));
    let name = summer.or_else(|| zone.strip_suffix(" standard time")).unwrap_or(&zone);
    if let Some((minutes, _)) = NAMED.iter().find(|(_, names)| names.split(',').any(|n| n == name))
    {
        return Some(i32::from(*minutes) * 60 + if summer.is_some() { 3600 } else { 0 });
    }
    let signed = name.strip_prefix("gmt").or_else(|| name.strip_prefix("utc")).unwrap_or(name);
    let digits = signed.strip_prefix(['+', '-']).filter(|digits| digits.is_ascii())?;
    let number = |text: &str| text.parse::<u16>().ok().map(i32::from);
    let seconds = if digits.contains(':') {
        digits
            .split(':')
            .zip([3600, 60, 1])
            .map(|(n, unit)| Some(number(n)? * unit))
            .sum::<Option<_>>()?
    } else if digits.contains(['.', ',']) {
        (digits.replace(',', ".").parse::<f64>().ok()? * 3600.0) as i32
    } else {
        // Pairs of digits, of which the hour's may be one short.
        let padded = format!("{}{digits}0000", "0".repeat(digits.len() % 2));
        number(&padded[..2])? * 3600 + number(&padded[2..4])? * 60 + number(padded.get(4..6)?)?
    };
    Some(if signed.starts_with('-') { -seconds } else { seconds })
}

/// The names of zones that Ruby knows, by their minutes east of Greenwich.
const NAMED: &[(i16, &str)] = &[
    (-720, "aoe,dateline,idlw,y"),
    (-660, "nt,nut,samoa,sst,x"),
    (-600, "ahst,ckt,hast,hawaiian,hst,taht,w"),
    (-540, "akst,alaskan,gamt,hadt,hdt,v,yst"),
    (-510, "mart"),
    (-480, "akdt,pacific,pst,u,ydt"),
    (-420, "mountain,mst,pdt,t,us mountain"),
    (-360, "canada central,central,central america,cst,east,galt,mdt,mexico,s"),
    (-300, "act,cdt,cist,cot,easst,eastern,ect,est,pet,r,sa pacific,us eastern"),
    (-240, "ast,atlantic,bot,cidst,clt,edt,fkt,gyt,pacific sa,q,sa western,vet"),
    (-210, "newfoundland"),
    (-180, "adt,art,brt,clst,e. south america,fkst,gft,greenland,p,pmst,pyst,rott,sa eastern"),
    (-180, "srt,uyt,warst,wgt"),
    (-150, "nst"),
    (-120, "at,brst,fnt,o,pmdt,uyst,wgst"),
    (-90, "ndt"),
    (-60, "azores,azot,cape verde,cvt,egt,n"),
    (0, "azost,egst,gmt,greenwich,ut,utc,wet,wt,z"),
    (60, "a,bst,central europe,central european,cet,fwt,met,mewt,mez,romance,swt"),
    (60, "w. central africa,w. europe,wat,west"),
    (120, "b,cat,cest,e. europe,eet,egypt,fle,fst,gtb,jerusalem,mest,mesz,sast,south africa"),
    (120, "wast"),
    (180, "arab,arabic,bt,c,e. africa,eat,eest,fet,idt,msk,russian,syot,trt"),
    (210, "iran,irst"),
    (240, "arabian,azt,caucasus,d,get,kuyt,msd,mut,ret,samt,sct"),
    (270, "afghanistan,aft,irdt"),
    (300, "aqtt,azst,e,ekaterinburg,mawt,mvt,orat,pkt,tft,tjt,tmt,uzt,west asia,yekt"),
    (330, "india,ist"),
    (345, "nepal,npt"),
    (360, "almt,btt,central asia,f,iot,kgt,n. central asia,omst,qyzt,sri lanka,vost,yekst"),
    (390, "cct,mmt,myanmar"),
    (420, "cxt,davt,g,hovt,ict,krat,north asia,novst,novt,omsst,se asia,wib"),
    (480, "awst,bnt,cast,china,chot,h,hkt,hovst,irkt,krast,malay peninsula,myt"),
    (480, "north asia east,pht,sgt,taipei,ulat,w. australia,wadt,wita"),
    (525, "acwst"),
    (540, "awdt,chost,i,irkst,jst,korea,kst,pwt,tlt,tokyo,ulast,wit,yakt,yakutsk"),
    (570, "acst,aus central,cen. australia"),
    (600, "aest,aus eastern,chst,chut,ddut,e. australia,gst,k,pgt,tasmania,vladivostok,vlat"),
    (600, "west pacific,yakst,yapt"),
    (630, "acdt,lhst"),
    (660, "aedt,central pacific,eadt,kost,l,lhdt,magt,nct,nft,pont,sakt,sbt,sret,vlast,vut"),
    (720, "anast,anat,fiji,fjt,gilt,idle,m,magst,mht,new zealand,nfdt,nrt,nzst,nzt,petst,pett"),
    (720, "tvt,wakt,wft"),
    (765, "chast"),
    (780, "fjst,nzdt,phot,tkt,tonga,tot"),
    (825, "chadt"),
    (840, "lint,tost"),
];
